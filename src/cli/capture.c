#include "cli/capture.h"

#include "agent/place.h"
#include "cli/attached.h"
#include "cli/command.h"
#include "cli/output-name.h"
#include "cli/parts.h"
#include "report/output.h"
#include "report/progress.h"

#define PATHS_NAMED 4

static void capture_tick(void *data)
{
	struct capture *capture = data;

	recording_update_clock(capture->recording);
	progress_show("rocreg: %s, %.0f s", capture->activity,
		      (double)(g_get_monotonic_time() - capture->started) / G_USEC_PER_SEC);
}

static bool prepare_launch(struct capture *capture, char **command, GError **error)
{
	if (!launch_init(&capture->launch, command, error) ||
	    !launch_preload(&capture->launch, capture->agent, error))
		return false;
	capture_set(capture, ENV_PRELOADED, "1");
	capture->recording = recording_create(error);
	if (!capture->recording)
		return false;
	capture_set(capture, ENV_RECORDING_PLACE,
		    place_of_recording(recording_location(capture->recording)).text);
	return true;
}

static bool prepare_attach(struct capture *capture, GError **error)
{
	capture->launch.pid = capture->target.pid;
	capture->recording = target_create_recording(&capture->target, error);
	return capture->recording != NULL;
}

struct capture *capture_new(const char *mode, char **command, GError **error)
{
	struct capture *capture = g_new0(struct capture, 1);

	if (!target_parse(&capture->target, command, error) ||
	    !(capture->agent = part_find(PART_AGENT, error)) ||
	    !(capture->target.pid ? prepare_attach(capture, error)
				  : prepare_launch(capture, command, error))) {
		capture_free(capture);
		return NULL;
	}
	capture->launch.tick = capture_tick;
	capture->launch.data = capture;
	capture->activity = g_strdup("recording");
	capture->started = g_get_monotonic_time();
	capture_set(capture, ENV_MODE, mode);
	capture_set(capture, ENV_RECORDING, recording_location(capture->recording));
	return capture;
}

void capture_free(struct capture *capture)
{
	if (capture->recording && !capture->keep_records)
		recording_delete(capture->recording);
	g_clear_pointer(&capture->recording, recording_free);
	launch_clear(&capture->launch);
	g_free(capture->activity);
	g_free(capture->agent);
	g_free(capture);
}

void capture_set(struct capture *capture, const char *name, const char *value)
{
	/* A running target keeps its own variables, so there it takes an empty one to unset. */
	launch_setenv(&capture->launch, name, !value && capture->target.pid ? "" : value);
}

static bool run_command_to_end(struct capture *capture, GError **error)
{
	if (!launch_run(&capture->launch, &capture->status, error))
		return false;
	if (recording_header(capture->recording)->processes == 0)
		say("the agent did not start in %s: it cannot enter a static, setuid or 32-bit program",
		    capture->launch.command[0]);
	return true;
}

static bool run_attached(struct capture *capture, GError **error)
{
	const struct target *target = &capture->target;
	const struct attached_plan plan = {
		.pid = target->pid,
		.with_descendants = true,
		.seconds = target->seconds,
		.order = { .tools = capture->agent,
			   .variables = capture->launch.environment,
			   .tools_are_ours = true },
		.tick = capture_tick,
		.data = capture,
	};

	if (target->is_other_user &&
	    !recording_hand_over(capture->recording, target->user, target->group, error))
		return false;

	enum attached_result result = attached_run(&plan, error);
	capture->status = result == ATTACHED_ALL ? 0 : STATUS_FAILED;
	output_tidy_on_signals();
	return result != ATTACHED_NONE;
}

bool capture_run_only(struct capture *capture, GError **error)
{
	return capture->target.pid ? run_attached(capture, error)
				   : run_command_to_end(capture, error);
}

bool capture_run(struct capture *capture, GError **error)
{
	if (!capture_run_only(capture, error))
		return false;
	recording_update_clock(capture->recording);
	return recording_scan(capture->recording, error);
}

/* From each path to its processes. `paths` gets the paths, in the order of their first ones. */
static GHashTable *processes_by_path(const struct capture *capture, const char *pattern,
				     GPtrArray *paths)
{
	GHashTable *by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						    (GDestroyNotify)g_ptr_array_unref);
	const GPtrArray *processes = recording_processes(capture->recording);

	/* Without any, there is still a file. */
	for (guint i = 0; i < MAX(processes->len, 1); i++) {
		struct record_process *process = processes->len ? processes->pdata[i] : NULL;
		g_autofree char *path =
			process ? output_name_expand(pattern, process->pid, process->rank)
				: output_name_expand(pattern, capture->launch.pid, -1);
		GPtrArray *sharing = g_hash_table_lookup(by_path, path);

		if (!sharing) {
			g_ptr_array_add(paths, path);
			g_hash_table_insert(by_path, g_steal_pointer(&path),
					    sharing = g_ptr_array_new());
		}
		if (process)
			g_ptr_array_add(sharing, process);
	}
	return by_path;
}

bool capture_write(struct capture *capture, const char *pattern, capture_write_fn *write,
		   void *data, GError **error)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	g_autoptr(GHashTable) by_path = processes_by_path(capture, pattern, paths);

	for (guint i = 0; i < paths->len; i++) {
		const char *path = paths->pdata[i];
		g_autofree char *folder = g_path_get_dirname(path);

		/* With %p or %r in a folder's name, nobody could have made it beforehand. */
		g_mkdir_with_parents(folder, 0777);
		recording_select(capture->recording, g_hash_table_lookup(by_path, path));
		if (!write(capture->recording, path, data, error))
			return false;
		if (i < PATHS_NAMED)
			say("wrote %s", path);
	}
	if (paths->len > PATHS_NAMED)
		say("wrote %u more files", paths->len - PATHS_NAMED);
	return true;
}

int capture_finish(struct capture *capture, GError **error)
{
	GPtrArray *processes = recording_processes(capture->recording);
	g_autoptr(GError) loss = NULL;

	capture->keep_records = *error && processes && processes->len > 0;
	if (capture->keep_records)
		say("the raw records are kept in %s", recording_location(capture->recording));
	if (recording_check_complete(capture->recording, &loss))
		return capture->status;
	if (*error)
		say("%s", loss->message);
	else
		*error = g_steal_pointer(&loss);
	return capture->status;
}
