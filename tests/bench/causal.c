/*
 * How right causal predictions are, and what they cost, beside Coz where that is installed. It
 * needs two idle cores and three and a half minutes. Arguments pick parts: scene names, or
 * "overhead".
 */
#include <math.h>
#include <unistd.h>

#include "causal/result.h"

#define SOURCE "\"$SOURCE/tests/causal/fixtures/workload.c\""
#define BUILD                                                                               \
	"gcc %s -fopenmp -pthread -D_GNU_SOURCE -I \"$SOURCE/src\" -I \"$SOURCE/include\" " \
	"-o %s " SOURCE " \"$FIXTURES/libcausal-stand-in.so\" -Wl,-rpath,\"$FIXTURES\" -ldl"
#define COZ "coz run -o coz.coz "
#define REAL_SECONDS 0.25
#define REAL_REPEATS 2
#define OVERHEAD_REPEATS 3

struct scene {
	const char *name;
	const char *codes[4];
	int speedups[6];
	double seconds; /* what each profiler gets */
	bool is_beyond_coz;
};

static const struct scene scenes[] = {
	{ "barrier", { "slow", "fast" }, { 10, 20, 30, 50, 80 }, 17, false },
	{ "fine-barrier", { "slow", "fast" }, { 20, 60 }, 7, false },
	{ "lock", { "inside", "outside" }, { 20, 60 }, 7, false },
	{ "fine-lock", { "inside", "outside" }, { 20, 60 }, 7, false },
	{ "pipeline", { "consume", "produce" }, { 20, 60 }, 7, false },
	{ "openmp", { "serial", "heavy", "light" }, { 20, 60 }, 10, false },
	{ "device", { "exposed", "hidden" }, { 20, 60 }, 7, false },
	{ "copy", { "hipMemcpy" }, { 20, 60 }, 4, true },
};

enum contender {
	OURS,
	OURS_END_TO_END,
	THEIRS,
	CONTENDERS
};

static bool has_coz;

static double round_time(const char *prefix, const char *program, const char *arguments)
{
	return g_ascii_strtod(must_run("%s ./%s %s", prefix, program, arguments).out, NULL);
}

/* The barrier's truth is known. Elsewhere the work is really cut, in turns with the original. */
static double true_gain(const struct scene *scene, const char *code, int speedup)
{
	double before = 0, after = 0;

	if (streq(scene->name, "barrier"))
		return streq(code, "slow") ? MIN(speedup, 30) : 0;
	for (int i = 0; i < REAL_REPEATS; i++) {
		before += round_time("", "ours", text("%s %gs", scene->name, REAL_SECONDS));
		after += round_time("", "ours",
				    text("%s %gs %s %d", scene->name, REAL_SECONDS, code, speedup));
	}
	return 100 * (1 - after / before);
}

static size_t speedup_count(const struct scene *scene)
{
	size_t count = 0;

	while (scene->speedups[count])
		count++;
	return count;
}

static const char *our_options(const struct scene *scene)
{
	g_autofree char *codes = g_strjoinv(",", (char **)scene->codes);
	const char *options = text("--function %s -s 0", codes);

	for (const int *speedup = scene->speedups; *speedup; speedup++)
		options = text("%s,%d", options, *speedup);
	return options;
}

static const char *coz_name(const char *code)
{
	return text("%s/tests/causal/fixtures/workload.c:%d", SOURCE_DIR,
		    line_of("causal/fixtures/workload.c", text("WORK(%s)", code)));
}

/* End to end with a fixed line and speed-up, which is how Coz is most exact. */
static void coz_profile(const struct scene *scene)
{
	size_t runs = g_strv_length((char **)scene->codes) * (speedup_count(scene) + 1);
	double rounds = 1000 * scene->seconds / (double)runs /
			round_time("", "theirs", text("%s 0.2s", scene->name));

	for (const char *const *code = scene->codes; *code; code++) {
		for (size_t i = 0; i <= speedup_count(scene); i++)
			must_run(
				COZ
				"--end-to-end --fixed-line '%s' --fixed-speedup %d --- ./theirs %s %.0fr",
				coz_name(*code), scene->speedups[i], scene->name, rounds);
	}
}

static struct analysis *analyse(const char *path)
{
	g_autoptr(GPtrArray) profile = must_load(path);

	struct analysis *analysis = analysis_new(profile);
	for (guint i = 0; i < analysis->notes->len; i++) {
		if (strstr(analysis->notes->pdata[i], "busy"))
			printf("\nwarning: %s", (const char *)analysis->notes->pdata[i]);
	}
	unlink(path);
	return analysis;
}

static double prediction(const struct analysis *analysis, enum contender contender,
			 const char *code, int speedup)
{
	const struct ranking *ranking =
		must_find_ranking(analysis, contender == OURS ? "round" : END_TO_END_POINT, false);

	return must_find_estimate(
		       must_find_curve(ranking, contender == THEIRS ? coz_name(code) : code),
		       speedup)
		.gain;
}

static void scene_profile(const struct scene *scene, struct analysis **analyses)
{
	must_run(CAUSAL "-o ours.coz %s -- ./ours %s %gs", our_options(scene), scene->name,
		 scene->seconds);
	analyses[OURS] = analyse("ours.coz");
	if (streq(scene->name, "barrier")) {
		must_run(CAUSAL "-o ours.coz -e %s -- ./ours barrier 100r", our_options(scene));
		analyses[OURS_END_TO_END] = analyse("ours.coz");
	}
	if (has_coz && !scene->is_beyond_coz) {
		coz_profile(scene);
		analyses[THEIRS] = analyse("coz.coz");
	}
}

static void row_print(const char *title, double truth, const double *values)
{
	printf("%-22s", title);
	for (int i = -1; i < CONTENDERS; i++) {
		double value = i < 0 ? truth : values[i];

		printf(" %10s", isnan(value) ? "" : text("%.1f", value));
	}
	printf("\n");
}

static void measure_accuracy(const struct scene *scene)
{
	double mean[CONTENDERS] = { 0 }, worst[CONTENDERS] = { NAN, NAN, NAN }, gains[CONTENDERS];
	double rows = (double)(g_strv_length((char **)scene->codes) * speedup_count(scene));
	struct analysis *analyses[CONTENDERS] = { 0 };

	scene_profile(scene, analyses);
	printf("\n%-22s %10s %10s %10s %10s\n", text("%s, gain in %%", scene->name), "true",
	       "rocreg", "rocreg -e", "Coz");
	for (const char *const *code = scene->codes; *code; code++) {
		for (const int *speedup = scene->speedups; *speedup; speedup++) {
			double truth = true_gain(scene, *code, *speedup);

			for (int i = 0; i < CONTENDERS; i++) {
				gains[i] = analyses[i] ? prediction(analyses[i], i, *code, *speedup)
						       : NAN;
				mean[i] += fabs(gains[i] - truth) / rows;
				worst[i] = fmax(worst[i], fabs(gains[i] - truth));
			}
			row_print(text("  %s by %d%%", *code, *speedup), truth, gains);
		}
	}
	row_print("  mean error", NAN, mean);
	row_print("  worst error", NAN, worst);
	for (int i = 0; i < CONTENDERS; i++)
		g_clear_pointer(&analyses[i], analysis_free);
}

/* The quickest of several runs: milliseconds per round, or with `whole` for the command. */
static double quickest(const char *prefix, const char *program, const char *arguments, bool whole)
{
	double best = INFINITY;

	for (int i = 0; i < OVERHEAD_REPEATS; i++) {
		gint64 start = g_get_monotonic_time();
		double time = round_time(prefix, program, arguments);

		best = fmin(best, whole ? (double)(g_get_monotonic_time() - start) / 1000 : time);
	}
	return best;
}

static void measure_cost(const char *title, const char *arguments, bool whole, double unit)
{
	const char *coz = text(COZ "--fixed-line '%s' --fixed-speedup 0 ---", coz_name("slow"));
	double alone = quickest("", "ours", arguments, whole);
	double ours = quickest(CAUSAL "--reset -o ours.coz -s 0 --", "ours", arguments, whole);
	double theirs = has_coz ? quickest(coz, "theirs", arguments, whole) : NAN;

	printf("%-38s %9.2f %9.2f %9.2f %9.2f\n", title, unit * alone, unit * (ours - alone),
	       unit * (theirs - alone), (ours - alone) / (theirs - alone));
}

static void measure_overhead(void)
{
	printf("\n%-38s %9s %9s %9s %9s\n", "with no speed-up", "alone", "+rocreg", "+Coz",
	       "ratio");
	measure_cost("start, one round and report, ms", "uncontended 1r", true, 1);
	measure_cost("a round of the barrier, ms", "barrier 0.7s", false, 1);
	measure_cost("lock and unlock, ns", "uncontended 0.3s", false, 1000);

	double alone = round_time("", "ours", "barrier 1s");
	printf("with default settings, pauses included, the barrier takes %.0f%% longer",
	       100 * (round_time(CAUSAL "--", "ours", "barrier 5s") / alone - 1));
	if (has_coz)
		printf("; under Coz %.0f%%",
		       100 * (round_time(COZ "---", "theirs", "barrier 5s") / alone - 1));
	printf("\n");
}

int main(int argc, char **argv)
{
	const char *const *parts = (const char *const *)argv + 1;

	if (test_setup(NULL) != 0)
		return 1;
	setvbuf(stdout, NULL, _IOLBF, 0);
	must_run(BUILD, "-O2 -g", "ours");
	/* Coz 0.2.2 aborts on DWARF 5, and finds no lines in GCC's optimised DWARF 4. */
	has_coz =
		run("command -v coz && " BUILD, "-O2 -gdwarf-3 -DWITH_COZ_H", "theirs").status == 0;

	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++) {
		if (argc == 1 || g_strv_contains(parts, scenes[i].name))
			measure_accuracy(&scenes[i]);
	}
	if (argc == 1 || g_strv_contains(parts, "overhead"))
		measure_overhead();
	return test_teardown(NULL);
}
