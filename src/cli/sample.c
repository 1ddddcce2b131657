#include "agent/sample-format.h"
#include "cli/capture.h"
#include "cli/command.h"
#include "cli/option-values.h"
#include "cli/output-name.h"
#include "report/profile-file.h"
#include "report/profile-records.h"

#define DEFAULT_FREQUENCY 1000
#define FREQUENCY_LIMIT 10000
#define PROBLEMS_NAMED 5
#define TRUNCATED_SHARE_NOTED 0.05

static char *output, *frequency;
static gboolean wall, timers, lines, per_thread;

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	  "Write .html or .folded here (default: sample.html); %p is the PID, %r the rank",
	  "FILE" },
	{ "frequency", 'f', 0, G_OPTION_ARG_FILENAME, &frequency,
	  "Take so many samples a second of each thread (default: 1000)", "HZ" },
	{ "wall", 0, 0, G_OPTION_ARG_NONE, &wall, "Count the time that threads sleep or wait, too",
	  NULL },
	{ "lines", 0, 0, G_OPTION_ARG_NONE, &lines, "Tell the source lines of a function apart",
	  NULL },
	{ "per-thread", 0, 0, G_OPTION_ARG_NONE, &per_thread, "Keep threads of one name apart",
	  NULL },
	{ "timers", 0, 0, G_OPTION_ARG_NONE, &timers,
	  "Use timers even where perf events are allowed", NULL },
	TARGET_OPTIONS,
	{ 0 },
};

struct job {
	struct profile_source source;
	struct profile *all; /* of every file that is written */
};

static bool period_parse(uint64_t *period, GError **error)
{
	guint32 hertz = DEFAULT_FREQUENCY;

	if (!option_parse_count("-f", frequency, 1, FREQUENCY_LIMIT, &hertz, error))
		return false;
	*period = NS_PER_SECOND / hertz;
	return true;
}

static bool write_profile(struct recording *recording, const char *path, void *data, GError **error)
{
	struct job *job = data;
	g_autoptr(profile_t) profile = profile_from_recording(&job->source, recording, error);

	if (!profile || !profile_save(profile, path, error))
		return false;
	if (job->all)
		profile_merge(job->all, profile);
	else
		job->all = g_steal_pointer(&profile);
	return true;
}

static void explain(const struct job *job, const struct session_header *header)
{
	const GPtrArray *problems = frame_names_problems(job->source.names);
	double total = profile_total_time(job->all);
	double truncated = profile_truncated_time(job->all);

	for (guint i = 0; i < MIN(problems->len, PROBLEMS_NAMED); i++)
		say("%s", (const char *)problems->pdata[i]);
	if (problems->len > PROBLEMS_NAMED)
		say("cannot read the names in %u more files", problems->len - PROBLEMS_NAMED);
	if (job->source.has_timers && !timers)
		say("perf events are not allowed here, so timers took the samples, at the kernel's tick rate at most");
	if (truncated > TRUNCATED_SHARE_NOTED * total)
		say("%.0f%% of the time is under " FRAME_TRUNCATED
		    ": in code with neither unwind tables nor frame pointers, or over %d frames deep",
		    100 * truncated / total, UNWIND_DEPTH_LIMIT);
	if (total == 0 && header->processes > 0 && !header->failure && !wall)
		say("there are no samples: the program used too little CPU time; --wall shows where it waits");
}

static bool record(struct capture *capture, uint64_t period, struct watcher **watcher,
		   GError **error)
{
	g_autofree char *nanoseconds = g_strdup_printf("%" G_GUINT64_FORMAT, period);

	capture_set(capture, ENV_SAMPLE_PERIOD, nanoseconds);
	capture_set(capture, ENV_SAMPLE_TIMERS, timers ? "1" : NULL);
	capture_set(capture, ENV_SAMPLE_WALL, wall ? "1" : NULL);
	if (wall &&
	    !(*watcher = watcher_start(recording_folder(capture->recording), period, error)))
		return false;

	bool has_run = capture_run(capture, error);
	if (*watcher)
		watcher_stop(*watcher);
	return has_run;
}

static int sample(char **arguments, GError **error)
{
	static const char *const endings[] = { PROFILE_ENDINGS, NULL };
	const char *pattern = output ? output : "sample.html";
	g_autoptr(capture_t) capture = NULL;
	g_autoptr(watcher_t) watcher = NULL;
	uint64_t period;

	if (!period_parse(&period, error) || output_name_check(pattern, endings, error) < 0 ||
	    !(capture = capture_new("sample", arguments, error)))
		return 0;
	if (!record(capture, period, &watcher, error))
		return capture_finish(capture, error);

	g_autoptr(frame_names_t) names = frame_names_new(lines, capture->target.pid);
	struct job job = { .source = { names, watcher, (double)period, per_thread, false } };
	if (capture_write(capture, pattern, write_profile, &job, error)) {
		profile_print_summary(job.all, SUMMARY_ROWS / 2, stderr);
		explain(&job, recording_header(capture->recording));
	}
	g_clear_pointer(&job.all, profile_free);

	int status = capture_finish(capture, error);
	if (watcher && !*error)
		watcher_check(watcher, error);
	return status;
}

const struct command sample_command = {
	.name = "sample",
	.summary = "Show where the threads of a program spend their time",
	.arguments = TARGET_ARGUMENTS,
	.help = "A .html file is a flame graph; a .folded file has a line for each stack.\n\n"
		"Examples:\n"
		"  rocreg sample -- ./program\n"
		"  rocreg sample --wall -o waits.html -- python3 train.py\n"
		"  rocreg sample -f 100 --lines -o stacks.folded -- ./program\n"
		"  rocreg sample -p 1234 -d 10\n"
		"  mpirun -n 4 rocreg sample -o rank-%r.html -- ./program\n",
	.options = options,
	.takes_command = true,
	.run = sample,
};
