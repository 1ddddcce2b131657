/*
 * Whole profiles of programs that only sleep, so that a busy machine changes little; what it does
 * change widens the error bars, and the tolerance with them.
 */
#include <math.h>

#include "result.h"

static void check_gain(const char *point, bool is_latency, const char *selected, int speedup,
		       double truth)
{
	g_autoptr(GPtrArray) profile = must_load("p.coz");
	g_autoptr(analysis_t) analysis = analysis_new(profile);
	struct estimate estimate = must_find_estimate(
		must_find_curve(must_find_ranking(analysis, point, is_latency), selected), speedup);

	if (!(fabs(estimate.gain - truth) <= 5 + 4 * estimate.error))
		fail_msg("%s at %d%%: %.1f +/- %.1f, not %.1f", selected, speedup, estimate.gain,
			 estimate.error, truth);
}

static void a_runtime_call_gains_until_the_other_thread_is_slower(UNUSED void **state)
{
	must_run(CAUSAL "-o p.coz --function hipMemcpy -s 20,70 -- " WORKLOAD "copy 12x");
	check_gain("round", false, "hipMemcpy", 20, 20);
	check_gain("round", false, "hipMemcpy", 70, 30);
}

static void a_runtimes_own_thread_is_not_held_back(UNUSED void **state)
{
	/* A sanitized agent starts after other constructors, and never sees this thread made. */
	skip_if_sanitized();
	must_run(CAUSAL "-o p.coz -s 70 -- " WORKLOAD "peer 9x");
	check_gain("round", false, "hipMemcpyPeer", 70, 30);
}

static void check_latency_scene(const char *fixture)
{
	must_run(CAUSAL "-o p.coz --function hipMemcpy -s 50 -- \"$FIXTURES/%s\" latency 9x",
		 fixture);
	check_gain("request", true, "hipMemcpy", 50, 50);
	check_gain("round", false, "hipMemcpy", 50, 20);
}

static void our_header_gives_throughput_and_latency(UNUSED void **state)
{
	check_latency_scene("causal-workload");
}

static void so_does_coz_h(UNUSED void **state)
{
	need("test -e \"$FIXTURES/causal-coz\"");
	check_latency_scene("causal-coz");
}

static void so_do_roctx_marks_and_ranges(UNUSED void **state)
{
	must_run(CAUSAL
		 "-o p.coz --function hipMemcpy -s 50 -- \"$FIXTURES/causal-unmarked\" roctx 9x");
	check_gain("copy #", true, "hipMemcpy", 50, 50);
	check_gain("open range", true, "hipMemcpy", 50, 20);
	check_gain("tab\\t<b>\"conv1\"", false, "hipMemcpy", 50, 20);
	assert_lacks(read_file("p.coz"), "name=once");
}

static void progress_picks_the_points(UNUSED void **state)
{
	must_run(CAUSAL "-o p.coz --progress 'open*' -- " WORKLOAD "roctx 2x");
	assert_contains(read_file("p.coz"), "latency-point\tname=open range\t");
	assert_lacks(read_file("p.coz"), "throughput-point");
}

static void the_header_needs_nothing_linked(UNUSED void **state)
{
	static const char *const compilers[] = { "cc -std=c89 -pedantic -fno-pie -no-pie",
						 "cc -O2 -fvisibility=hidden -masm=intel",
						 "c++ -x c++ -std=c++98 -pedantic" };

	skip_if_sanitized();
	write_file("marked.c", "#include <rocreg/progress.h>\n"
			       "int main(void) { ROCREG_PROGRESS(); return 0; }\n");
	for (size_t i = 0; i < ARRAY_SIZE(compilers); i++) {
		must_run("%s -Wall -Wextra -Werror -I \"$SOURCE/include\" marked.c && ./a.out",
			 compilers[i]);
		assert_contains(must_run(CAUSAL "--progress other -- ./a.out").err,
				"the program has \"marked.c:2\"");
	}
	must_run("cc -DROCREG_DISABLE -I \"$SOURCE/include\" marked.c");
	assert_contains(must_run(CAUSAL "-- ./a.out").err, "no progress points were reached");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_runtime_call_gains_until_the_other_thread_is_slower),
		TEST(a_runtimes_own_thread_is_not_held_back),
		TEST(our_header_gives_throughput_and_latency),
		TEST(so_does_coz_h),
		TEST(so_do_roctx_marks_and_ranges),
		TEST(progress_picks_the_points),
		TEST(the_header_needs_nothing_linked),
	};

	return RUN_TESTS(tests, argc, argv);
}
