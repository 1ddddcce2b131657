/* An empty or noisy profile says why, on the terminal and in the file. */
#include <sched.h>

#include "result.h"

static void check_reason(const char *arguments, const char *reason)
{
	assert_contains(must_run(CAUSAL "--reset -o p.json %s", arguments).err, reason);
	assert_contains(read_file("p.json"), reason);
}

static void no_progress_points(UNUSED void **state)
{
	check_reason("-- \"$FIXTURES/causal-unmarked\" barrier 5r",
		     "no progress points were reached");
	check_reason("--progress rounds -- " WORKLOAD "barrier 5r", "no progress point matches");
}

static void no_debug_information(UNUSED void **state)
{
	must_run("strip -g -o no-lines " WORKLOAD "&& strip -o bare " WORKLOAD);
	check_reason("--lines -- ./no-lines barrier 30r", "no-lines has no debug information");
	check_reason("-- ./bare barrier 30r", "bare has no symbols and no debug information");
	assert_lacks(must_run(CAUSAL "-- ./no-lines barrier 30r").err, "debug information");
}

static void too_short_a_run(UNUSED void **state)
{
	check_reason("-- " WORKLOAD "barrier 2r", "the run was too short");
	check_reason("--wait 1000 -- " WORKLOAD "barrier 30r", "the run was too short");
}

static void nothing_in_scope(UNUSED void **state)
{
	check_reason("--function slwo -- " WORKLOAD "barrier 30r", "--function slwo: no such code");
	check_reason("--line workload.c:1 -- " WORKLOAD "barrier 30r",
		     "--line workload.c:1: no such code");
	check_reason("--source other.c -- " WORKLOAD "barrier 30r", "no code in scope");
}

/* Two busy threads on one CPU wait for it, whatever else the machine does. */
static void a_busy_machine(UNUSED void **state)
{
	if (!g_file_test("/proc/self/schedstat", G_FILE_TEST_EXISTS))
		skip();
	check_reason(text("-s 10 -- taskset -c %d " WORKLOAD "barrier 6x", sched_getcpu()),
		     "the machine was busy");
}

static void a_coarse_clock(UNUSED void **state)
{
	check_reason("--timer -- " WORKLOAD "barrier 2x", "samples came from timers");
}

static void a_device_that_was_done_already(UNUSED void **state)
{
	check_reason("-e -s 90 --function hidden -- " WORKLOAD "brief-kernel 30r", "upper bound");
}

static void a_failing_command(UNUSED void **state)
{
	struct outcome outcome = run(CAUSAL "-e -n 3 -- sh -c 'echo ran; exit 7'");

	assert_int_equal(outcome.status, 7);
	assert_string_equal(outcome.out, "ran\n");
	assert_contains(outcome.err, "the command ended with status 7");
}

static void a_limit_that_is_passed(UNUSED void **state)
{
	assert_lacks(must_run(CAUSAL "-- \"$FIXTURES/causal-excess\" 32").err, "there were over");
	check_reason("-- \"$FIXTURES/causal-excess\" 33", "there were over 32 inside each other");
	check_reason("-- \"$FIXTURES/causal-excess\" 200", "there were over 126 frames in a stack");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(no_progress_points),
		TEST(no_debug_information),
		TEST(too_short_a_run),
		TEST(nothing_in_scope),
		TEST(a_busy_machine),
		TEST(a_coarse_clock),
		TEST(a_device_that_was_done_already),
		TEST(a_failing_command),
		TEST(a_limit_that_is_passed),
	};

	return RUN_TESTS(tests, argc, argv);
}
