/* The engine: who is delayed, and by how much. */
#include "result.h"

static void check_accounting(const char *waits, size_t verdicts)
{
	struct outcome outcome =
		must_run(CAUSAL "-e -s 0 -- \"$FIXTURES/causal-accounting\" %s", waits);

	assert_lacks(outcome.out, "FAILED");
	assert_int_equal(count_occurrences(outcome.out, "ok "), verdicts);
}

static void delays_cross_locks_signals_sleeps_and_runtime_calls(UNUSED void **state)
{
	check_accounting("blocking", is_sanitized ? 51 : 52);
}

static void delays_cross_pipes_and_sockets(UNUSED void **state)
{
	check_accounting("descriptors", 22);
}

static void delays_cross_spin_locks(UNUSED void **state)
{
	check_accounting("spinning", 2);
}

/* What causal-exact prints: for the baseline, then for the run with the speed-up of 40%. */
struct delay {
	uint64_t inserted, least_time, most_time;
};

static struct delay delay_read(char **at)
{
	struct delay delay;

	delay.inserted = g_ascii_strtoull(*at, at, 10);
	delay.least_time = g_ascii_strtoull(*at, at, 10);
	delay.most_time = g_ascii_strtoull(*at, at, 10);
	return delay;
}

/* On a busy machine the kernel's tick, and so a timer, can miss a thread for long: try again. */
static void check_delay(const char *options, const char *code)
{
	uint64_t inserted, low, high;
	int attempts = 0;

	do {
		struct outcome outcome =
			must_run(CAUSAL "--reset -e -s 40 %s -- \"$FIXTURES/causal-exact\" %s",
				 options, code);
		char *at = (char *)outcome.out;

		assert_int_equal(delay_read(&at).inserted, 0);

		/* A ramp is exact to 256 ns at either end. */
		struct delay delay = delay_read(&at);
		inserted = delay.inserted;
		low = delay.least_time * 40 / 100 - 5000;
		high = delay.most_time * 40 / 100 + 5000;
	} while ((inserted < low || inserted > high) && ++attempts < 10);
	assert_in_range(inserted, low, high);
}

static void a_function_counts_with_what_it_calls(UNUSED void **state)
{
	check_delay("--function caller", "cpu");
	check_delay("--function inlined", "cpu");
}

static void a_line_counts_with_what_it_calls(UNUSED void **state)
{
	static const char *const markers[] = { "the inner line", "the line that is inlined into",
					       "the calling line" };

	for (size_t i = 0; i < ARRAY_SIZE(markers); i++)
		check_delay(text("--line exact.c:%d", line_of(EXACT_SOURCE, markers[i])), "cpu");
}

static void other_threads_and_processes_count(UNUSED void **state)
{
	check_delay("--function callee", "thread");
	check_delay("--function callee", "child");
}

static void any_source_and_rate_of_samples_gives_the_same_delay(UNUSED void **state)
{
	check_delay("--function callee --timer", "cpu");
	check_delay("--function callee --frequency 250", "cpu");
}

static void a_runtime_call_counts_by_the_clock(UNUSED void **state)
{
	check_delay("--function hipMemcpy", "copy");
	check_delay("--function hipMemcpyPeer", "peer");
}

static void the_program_behaves_as_it_does_alone(UNUSED void **state)
{
	struct outcome alone = run("\"$FIXTURES/causal-guest\"");
	struct outcome profiled =
		run(CAUSAL "-o guest.coz --function relax -s 90 -- \"$FIXTURES/causal-guest\"");

	assert_int_equal(alone.status, 3);
	assert_int_equal(profiled.status, 3);
	assert_string_equal(profiled.out, alone.out);
	assert_contains(read_file("guest.coz"),
			"location=physics::Grid<unsigned long>::relax(int, unsigned long) const\t");
}

static long samples_in(const char *function)
{
	const char *line = text("location=%s\tcount=", function);

	assert_contains(read_file("omp.coz"), line);
	return strtol(strstr(read_file("omp.coz"), line) + strlen(line), NULL, 10);
}

/* Neither spinning nor the region may pass for work of the code that comes before the region. */
static void openmp_regions_run_and_their_work_is_found(UNUSED void **state)
{
	skip_if_sanitized();
	must_run(CAUSAL "-o omp.coz -- " WORKLOAD "openmp 10x");
	assert_contains(read_file("omp.coz"), "selected=heavy\t");
	assert_true(samples_in("serial") < samples_in("light"));
	assert_true(samples_in("light") < samples_in("heavy"));
	assert_lacks(read_file("omp.coz"), "_omp_fn");
}

static void delays_cross_pipes_where_statx_is_refused(UNUSED void **state)
{
	struct outcome outcome = must_run("\"$FIXTURES/deny\" statx " CAUSAL
					  "-e -s 0 -- \"$FIXTURES/causal-accounting\" descriptors");

	assert_int_equal(count_occurrences(outcome.out, "ok nobody pays twice"), 8);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(delays_cross_locks_signals_sleeps_and_runtime_calls),
		TEST(delays_cross_pipes_and_sockets),
		TEST(delays_cross_spin_locks),
		TEST(a_function_counts_with_what_it_calls),
		TEST(a_line_counts_with_what_it_calls),
		TEST(other_threads_and_processes_count),
		TEST(any_source_and_rate_of_samples_gives_the_same_delay),
		TEST(a_runtime_call_counts_by_the_clock),
		TEST(the_program_behaves_as_it_does_alone),
		TEST(openmp_regions_run_and_their_work_is_found),
		TEST(delays_cross_pipes_where_statx_is_refused),
	};

	return RUN_TESTS(tests, argc, argv);
}
