/* Runs the command under experiments, and adds the result to the user's file. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "agent/sampler.h"
#include "causal/disturbance.h"
#include "causal/explain.h"
#include "cli/capture.h"
#include "cli/causal.h"
#include "cli/command.h"
#include "cli/output-name.h"

/* End to end, each costs a run for every speed-up. */
#define UNNAMED_CANDIDATE_LIMIT 5
#define RUNS_PER_BASELINE 4

struct recorder {
	const struct causal_options *options;
	struct capture *capture;
	struct conductor conductor;
	void (*capture_tick)(void *capture);
	unsigned int runs_started;
	off_t input_position;
	GError **error;
};

static void recorder_tick(void *data)
{
	struct recorder *recorder = data;

	g_free(recorder->capture->activity);
	recorder->capture->activity =
		g_strdup_printf("run %u, %u experiments", recorder->runs_started,
				LOAD(recorder->conductor.experiments));
	recorder->capture_tick(recorder->capture);
}

/* Returns its virtual duration, or 0 if it failed or the user has had enough. */
static uint64_t run_once(struct recorder *recorder)
{
	struct conductor *conductor = &recorder->conductor;
	struct board *board = conductor->board;

	/* Each run reads an input file from where the first did. */
	if (recorder->runs_started++ > 0 && recorder->input_position >= 0)
		lseek(STDIN_FILENO, recorder->input_position, SEEK_SET);
	conductor_start(conductor);

	uint64_t start = board_time(), delay = board_delay(board);
	bool ran = capture_run_only(recorder->capture, recorder->error);
	uint64_t duration = board_time() - start;

	delay = board_delay(board) - delay;
	conductor_stop(conductor);
	/* They only tell of threads, and would pile up over many runs. */
	recording_delete_streams(recorder->capture->recording);
	conductor->run->duration += duration;
	if (!ran || recorder->capture->status != 0 || launch_interrupted())
		return 0;
	return delay < duration ? duration - delay : 1;
}

static uint64_t run_whole(struct recorder *recorder, struct candidate *candidate, int speedup)
{
	struct conductor *conductor = &recorder->conductor;

	if (candidate)
		board_select(conductor->board, candidate_ranges(candidate), candidate->call,
			     speedup);
	else
		board_select(conductor->board, NULL, 0, 0);

	uint64_t duration = run_once(recorder);
	survey_digest(conductor->survey);
	return duration;
}

static void whole_run_add(struct conductor *conductor, const struct candidate *candidate,
			  int speedup, uint64_t duration)
{
	struct experiment *experiment =
		run_add_experiment(conductor->run, candidate->name, speedup);
	struct visits exit = { .point = results_string(END_TO_END_POINT), .count = 1 };

	experiment->duration = duration;
	survey_describe(conductor->survey, candidate, experiment);
	g_array_append_val(experiment->visits, exit);
	STORE(conductor->experiments, conductor->run->experiments->len);
}

/* One baseline serves all candidates. The first also shows which there are. */
static bool baseline_run(struct recorder *recorder, GPtrArray **chosen)
{
	struct conductor *conductor = &recorder->conductor;
	uint64_t duration = run_whole(recorder, NULL, 0);

	if (duration && !*chosen) {
		*chosen = plan_choose(conductor->plan, conductor->survey);
		for (guint i = (*chosen)->len; i-- > UNNAMED_CANDIDATE_LIMIT;) {
			if (!((struct candidate *)(*chosen)->pdata[i])->named)
				g_ptr_array_remove_index(*chosen, i);
		}
	}
	for (guint i = 0; duration && i < (*chosen)->len; i++)
		whole_run_add(conductor, (*chosen)->pdata[i], 0, duration);
	return duration;
}

static void record_end_to_end(struct recorder *recorder)
{
	const struct causal_options *options = recorder->options;
	g_autoptr(GPtrArray) chosen = NULL;

	for (guint32 repeat = 0; repeat < options->runs; repeat++) {
		if (!baseline_run(recorder, &chosen) || chosen->len == 0)
			return;
		for (guint i = 0; i < chosen->len * options->speedups->len; i++) {
			struct candidate *candidate = chosen->pdata[i % chosen->len];
			int speedup = plan_next_speedup(recorder->conductor.plan, candidate->name);

			if (i > 0 && i % RUNS_PER_BASELINE == 0 && !baseline_run(recorder, &chosen))
				return;

			uint64_t duration = run_whole(recorder, candidate, speedup);
			if (!duration)
				return;
			whole_run_add(&recorder->conductor, candidate, speedup, duration);
		}
	}
}

static void record(struct recorder *recorder)
{
	struct conductor *conductor = &recorder->conductor;
	struct capture *capture = recorder->capture;

	recorder->capture_tick = capture->launch.tick;
	capture->launch.tick = recorder_tick;
	capture->launch.data = recorder;
	recorder->input_position = lseek(STDIN_FILENO, 0, SEEK_CUR);
	conductor->run->start = clock_ns(CLOCK_REALTIME);
	if (recorder->options->end_to_end) {
		record_end_to_end(recorder);
	} else {
		for (guint32 repeat = 0; repeat < recorder->options->runs && run_once(recorder);
		     repeat++)
			;
	}
	survey_conclude(conductor->survey, conductor->run);
	disturbance_remove(conductor->run);
	if (recorder->options->end_to_end && capture->status != 0)
		run_add_note(
			conductor->run,
			"the command ended with status %d, and only runs that succeed are timed",
			capture->status);
	else if (recording_header(capture->recording)->processes > 0)
		explain_run(conductor);
}

static bool earlier_runs_load(const struct causal_options *options, GPtrArray *profile,
			      const char *path, GError **error)
{
	g_autoptr(GError) problem = NULL;

	if (options->reset || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
	    results_load(profile, path, &problem))
		return true;
	return error_set(error, "%s; --reset replaces it", problem->message);
}

/* Jobs that end together take turns, where the file system has locks. */
static void result_save(const struct causal_options *options, GPtrArray *result, const char *path,
			GError **error)
{
	g_autoptr(GPtrArray) profile = results_new();
	g_autofree char *folder = g_path_get_dirname(path);

	g_mkdir_with_parents(folder, 0777);
	int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	flock(lock, LOCK_EX);
	if (earlier_runs_load(options, profile, path, error)) {
		results_absorb(profile, result);
		if (causal_publish(profile, path, options->format, SUMMARY_ROWS, error))
			say(profile->len > 1 ? "wrote %s, which now holds %u runs" : "wrote %s",
			    path, profile->len);
	}
	close(lock);
}

/* Better now than after an hour of experiments. */
static bool output_can_be_added_to(const struct causal_options *options, const char *command,
				   GError **error)
{
	g_autofree char *path = output_name_expand(options->output, 0, -1);
	g_autoptr(GPtrArray) profile = results_new();

	if (!earlier_runs_load(options, profile, path, error))
		return false;

	const char *other =
		options->is_default_output ? results_other_command(profile, command) : NULL;
	return !other ||
	       error_set_status(
		       error, STATUS_USAGE,
		       "%s holds runs of another command, \"%s\": name a new file with -o, drop those with --reset, or pool both with -o %s",
		       path, other, path);
}

int causal_record(const struct causal_options *options, char **command, GError **error)
{
	g_autofree char *line = g_strjoinv(" ", command);
	g_autoptr(capture_t) capture = NULL;
	g_autoptr(board_t) board = NULL;

	if (!output_can_be_added_to(options, results_string(line), error) ||
	    !(capture = capture_new("causal", command, error)) ||
	    !(board = board_create(recording_folder(capture->recording), error)))
		return 0;
	board->period = NS_PER_SECOND / options->frequency;
	board->source = options->timer ? SAMPLER_TIMER : SAMPLER_AUTO;

	g_autoptr(GPtrArray) result = results_new();
	g_autoptr(survey_t) survey = survey_new(board, &options->scope);
	g_autoptr(plan_t) plan = plan_new(options->speedups, options->seed);
	struct run *run = results_add_run(result);
	struct recorder recorder = {
		.options = options,
		.capture = capture,
		.conductor = { board, survey, plan, run, options->timing, options->points,
			       .only_watch = options->end_to_end },
		.error = error,
	};

	run->command = results_string(line);
	run->seed = options->seed;
	record(&recorder);

	g_autofree char *path = output_name_expand(options->output, capture->launch.pid, -1);
	if (!*error)
		result_save(options, result, path, error);
	/* The raw records hold nothing that is worth keeping. */
	return *error ? capture->status : capture_finish(capture, error);
}
