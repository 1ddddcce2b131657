#include "causal/explain.h"

#include "causal/disturbance.h"
#include "report/text.h"

#define BLIND_WAITS_TOLERATED 5
#define VISITS_NEEDED 15
/* With this much time on the CPU, the absence of samples in some code means something. */
#define ENOUGH_TIME_NS 2e7

/* Returns the most visits that a point has had. */
static uint64_t explain_points(const struct conductor *conductor)
{
	const struct meter_point *busiest = NULL, *other = NULL;
	uint64_t most = 0;

	for (int i = 0; i < BOARD_POINTS; i++) {
		const struct meter_point *point = &conductor->meter.points[i];

		if (point->name && !point->wanted)
			other = point;
		if (point->wanted && meter_visits(&conductor->meter, i) > most) {
			busiest = point;
			most = meter_visits(&conductor->meter, i);
		}
	}
	if (!busiest && other)
		run_add_note(
			conductor->run,
			"no progress point matches --progress; the program has \"%s\", for one",
			other->name);
	else if (!busiest)
		run_add_note(
			conductor->run,
			"no progress points were reached: put ROCREG_PROGRESS() from <rocreg/progress.h>, COZ_PROGRESS or a ROCTx mark where a unit of work ends, or use --end-to-end");
	return most;
}

static bool is_matched(const struct survey *survey, const char *item,
		       bool (*matches)(const char *item, const char *name))
{
	for (guint i = 0; i < survey->candidates.all->len; i++) {
		const struct candidate *candidate = survey->candidates.all->pdata[i];

		if (candidate->total > 0 && matches(item, candidate->name))
			return true;
	}
	return false;
}

static void explain_names(struct run *run, const struct survey *survey, const char *option,
			  char **items, bool (*matches)(const char *item, const char *name))
{
	for (char **item = items; item && *item; item++) {
		if (!is_matched(survey, *item, matches))
			run_add_note(
				run,
				"%s %s: no such code took any CPU time or was a runtime call; --list shows what is eligible",
				option, *item);
	}
}

static void explain_binaries(struct run *run, const struct survey *survey)
{
	const struct scope *scope = survey->candidates.scope;

	for (size_t i = 0; i < BOARD_BINARIES; i++) {
		const struct binary *binary = survey->candidates.binaries[i];

		if (!binary || !binary->is_own)
			continue;
		if (binary->problem)
			run_add_note(run, "%s", binary->problem);
		else if (!binary->has_functions)
			run_add_note(
				run,
				"%s has no symbols and no debug information: build it with -g, and do not strip it",
				binary->path);
		else if (!binary->has_lines && (scope_wants_lines(scope) || scope->sources))
			run_add_note(run, "%s has no debug information: build it with -g",
				     binary->path);
	}
}

static void explain_scattered(struct run *run, const struct survey *survey)
{
	for (guint i = 0; i < survey->candidates.all->len; i++) {
		struct candidate *candidate = survey->candidates.all->pdata[i];

		if (candidate->total > 0 && candidate_ranges(candidate)->len > BOARD_RANGES)
			run_add_note(run, "%s lies in over %d pieces, and only those were sped up",
				     candidate->name, BOARD_RANGES);
	}
}

/* Returns whether there was anything to try. */
static bool explain_candidates(const struct conductor *conductor, uint64_t visits)
{
	const struct survey *survey = conductor->survey;
	const struct scope *scope = survey->candidates.scope;
	struct run *run = conductor->run;

	bool is_short = (double)run->duration < 10 * ENOUGH_TIME_NS ||
			(visits > 0 && visits < VISITS_NEEDED);
	if (survey->total < ENOUGH_TIME_NS && is_short)
		return true;
	explain_binaries(run, survey);
	explain_scattered(run, survey);
	if (!scope->by_line)
		explain_names(run, survey, "--function", scope->functions, function_matches);
	explain_names(run, survey, "--line", scope->lines, line_matches);

	g_autoptr(GPtrArray) chosen = plan_choose(conductor->plan, survey);
	if (run->experiments->len > 0 || chosen->len > 0)
		return true;
	if (run->notes->len == 0)
		run_add_note(
			run,
			"no code in scope took 1%% of the time; --list shows what is left out and why, and --binary takes in the system's code");
	return false;
}

static void explain_machine(const struct conductor *conductor)
{
	if (disturbance_mean(conductor->run) > BUSY_SHARE)
		run_add_note(
			conductor->run,
			"the machine was busy: threads often waited for a CPU, which distorts the predictions; give each thread an idle CPU");
	if (LOAD(conductor->board->timer_used))
		run_add_note(
			conductor->run,
			"samples came from timers, not perf events: work that changes hands every few milliseconds is measured less exactly");
	if (LOAD(conductor->board->blind_waits) > BLIND_WAITS_TOLERATED)
		run_add_note(
			conductor->run,
			"some code runs while the device works, and outlasts it: its gain is an upper bound, as it ends where the device takes longer");
}

static void explain_limits(const struct conductor *conductor)
{
	static const struct {
		const char *consequence;
		int limit;
		const char *things;
	} limits[LIMIT_COUNT] = {
		[LIMIT_POINTS] = { "some progress points were not counted", BOARD_POINTS,
				   "names, or thousands of open ROCTx ranges" },
		[LIMIT_PUSHES] = { "the innermost ROCTx ranges are no progress points", PUSH_LIMIT,
				   "inside each other" },
		[LIMIT_DEPTH] = { "the outermost callers may be missing among the candidates",
				  BOARD_DEPTH, "frames in a stack" },
		[LIMIT_BINARIES] = { "some code is no candidate", BOARD_BINARIES,
				     "binaries in use" },
		[LIMIT_CALLS] = { "some runtime calls are no candidates", BOARD_CALLS,
				  "runtime functions" },
	};

	for (int i = 0; i < LIMIT_COUNT; i++) {
		if (LOAD(conductor->board->limits_passed[i]))
			run_add_note(conductor->run, "%s: there were over %d %s",
				     limits[i].consequence, limits[i].limit, limits[i].things);
	}
}

void explain_run(const struct conductor *conductor)
{
	struct run *run = conductor->run;
	uint64_t visits = conductor->only_watch ? 0 : explain_points(conductor);
	bool has_points = conductor->only_watch || visits > 0;
	bool has_candidates = explain_candidates(conductor, visits);

	explain_limits(conductor);
	if (has_points && has_candidates && run->experiments->len < 2) {
		g_autofree char *duration = text_duration((double)run->duration);

		run_add_note(
			run, "the run was too short (%s): %s", duration,
			conductor->only_watch
				? "there were too few samples to find candidates"
				: "a comparison takes half a second, and about 15 visits to a progress point");
	}
	if (run->experiments->len > 0)
		explain_machine(conductor);
}
