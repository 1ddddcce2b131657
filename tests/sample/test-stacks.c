/* What `rocreg sample` reports for programs whose profile is known. */
#include "sample/stacks.h"

static bool has_perf_events(void)
{
	return !strstr(must_run(SAMPLE "-o /dev/null -- true").err, "perf events are not allowed");
}

static void assert_split(const char *stacks, double tolerance)
{
	assert_float_equal(share(stacks, ";three_quarters;", ";one_quarter;"), 75, tolerance);
	assert_in_range(count(stacks, ";(three_quarters|one_quarter);"), 900, 1800);
}

static void two_threads_get_their_shares(UNUSED void **state)
{
	assert_split(sample(STACKS "split"), has_perf_events() ? 2 : TICK_TOLERANCE);
}

static void timers_serve_where_perf_events_are_refused(UNUSED void **state)
{
	struct outcome result =
		must_run("\"$FIXTURES/deny\" perf " SAMPLE "-o a.folded " STACKS "split");

	assert_contains(result.err, "perf events are not allowed here");
	assert_split(read_file("a.folded"), TICK_TOLERANCE);
}

static void with_no_source_the_program_still_runs(UNUSED void **state)
{
	struct outcome result =
		run("\"$FIXTURES/deny\" timers " SAMPLE "-o a.folded sh -c 'echo ran'");

	assert_string_equal(result.out, "ran\n");
	assert_contains(result.err, "Operation not permitted");
	assert_int_equal(result.status, 1);
}

static void the_frequency_sets_the_counts(UNUSED void **state)
{
	assert_in_range(count(sample("-f 100 " STACKS "split"), ";three_quarters;"), 65, 135);
}

static void time_in_the_kernel_goes_to_the_system_call(UNUSED void **state)
{
	const char *stacks = sample(STACKS "kernel");

	assert_float_equal(share(stacks, ";in_kernel;.*read", ";one_quarter;"), 50, TICK_TOLERANCE);
}

static void threads_shorter_than_a_period_get_their_share(UNUSED void **state)
{
	/* On a busy machine, such threads run between the ticks that timers count. */
	if (!has_perf_events())
		skip();
	assert_float_equal(share(sample(STACKS "short"), ";short_thread;", ";three_quarters;"), 50,
			   TICK_TOLERANCE);
}

static void stacks_are_complete_without_frame_pointers(UNUSED void **state)
{
	const char *stacks = sample(STACKS "libc signal realigned deep generated");

	assert_stacks(stacks, ";leaf;", FROM_MAIN);
	assert_stacks(stacks, ";compare;leaf;", "through_libc;.+;compare;leaf;");
	assert_stacks(stacks, ";on_signal;leaf;", "through_signal;.*raise;.*;on_signal;leaf;");
	assert_stacks(stacks, ";realigned;", "scenarios_run;realigned;");
	assert_stacks(stacks, ";recurse;leaf;",
		      text(";deep;.{%zu}leaf;", 3000 * strlen("recurse;")));
	assert_stacks(stacks, ";\\[anonymous\\];leaf;",
		      ";generated;run_code;\\[anonymous\\];leaf;");
}

static void stacks_stay_complete_when_they_outgrow_their_copies(UNUSED void **state)
{
	const char *stacks = sample(
		STACKS "leaf leaf leaf deep deep deep realigned realigned realigned signal leaf");

	assert_stacks(stacks, ";leaf;", FROM_MAIN);
	assert_float_equal(share(stacks, ";deep;", ";realigned;"), 50, TICK_TOLERANCE);
}

static void each_thread_gets_the_cheapest_source_that_suits_it(UNUSED void **state)
{
	if (!has_perf_events())
		skip();
	skip_if_sanitized();

	struct outcome result = must_run(SAMPLE "-o a.folded " THREADS "moods");
	assert_string_equal(result.out, "1 2 0 2 ");
	assert_in_range(count(read_file("a.folded"), ";moods;"), 650, 1200);
}

static void a_stack_that_cannot_be_followed_is_marked(UNUSED void **state)
{
	struct outcome result = must_run(SAMPLE "-o a.folded " STACKS "trackless too-deep");
	const char *stacks = read_file("a.folded");

	assert_stacks(stacks, ";\\[anonymous\\];leaf;",
		      "^sample-stacks;\\[truncated\\];\\[anonymous\\];leaf;");
	assert_stacks(stacks, ";recurse;leaf;", "^sample-stacks;\\[truncated\\];recurse;");
	assert_contains(result.err, "of the time is under [truncated]");
}

static void a_very_deep_stack_does_not_starve_its_thread(UNUSED void **state)
{
	/* 40 ms are 400 samples. */
	assert_in_range(count(sample("-f 10000 " STACKS "too-deep"), ";recurse;"), 200, 1200);
}

static void a_coroutine_has_its_own_stack(UNUSED void **state)
{
	assert_stacks(sample(STACKS "coroutine"), ";leaf;", "^sample-stacks(;[^;]*){1,2};leaf;");
}

static void wall_time_shows_where_threads_sleep(UNUSED void **state)
{
	static const char *const programs[] = { "sample-stacks", "sample-stacks-framed" };

	for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
		struct outcome result =
			must_run(SAMPLE "--wall -o a.folded \"$FIXTURES/%s\" waits", programs[i]);
		double elapsed = g_ascii_strtod(result.out, NULL);
		const char *stacks = read_file("a.folded");

		assert_contains(result.err, "Wall time");
		assert_stacks(stacks, "^sleeper;.*poll",
			      "^sleeper;.*;sleeper;nap(_over_litter)?;[^;]*poll");
		assert_int_equal(count(stacks, ";litter;.*poll"), 0);
		assert_in_range(count(stacks, ";nap;"), 200, elapsed);
		assert_in_range(count(stacks, ";nap_over_litter;"), 200, elapsed);
		assert_stacks(stacks, "usleep", FROM_MAIN "waits;");
		assert_true(count(stacks, ";waits;one_quarter;") > 50);
		assert_in_range(count(stacks, "^sample-stacks.*;waits;"), 0.7 * elapsed,
				1.3 * elapsed);
	}
	assert_true(count(sample(STACKS "waits"), ";nap") < 20);
}

static void what_came_before_a_kill_is_reported(UNUSED void **state)
{
	assert_int_equal(run(SAMPLE "-o a.folded " STACKS "die").status, 128 + 9);
	assert_stacks(read_file("a.folded"), ";leaf;", FROM_MAIN "die;leaf;");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(two_threads_get_their_shares),
		TEST(timers_serve_where_perf_events_are_refused),
		TEST(with_no_source_the_program_still_runs),
		TEST(the_frequency_sets_the_counts),
		TEST(time_in_the_kernel_goes_to_the_system_call),
		TEST(threads_shorter_than_a_period_get_their_share),
		TEST(stacks_are_complete_without_frame_pointers),
		TEST(stacks_stay_complete_when_they_outgrow_their_copies),
		TEST(each_thread_gets_the_cheapest_source_that_suits_it),
		TEST(a_stack_that_cannot_be_followed_is_marked),
		TEST(a_very_deep_stack_does_not_starve_its_thread),
		TEST(a_coroutine_has_its_own_stack),
		TEST(wall_time_shows_where_threads_sleep),
		TEST(what_came_before_a_kill_is_reported),
	};

	return RUN_TESTS(tests, argc, argv);
}
