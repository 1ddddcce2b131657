/* Long runs, sudden deaths and full disks. */
#include <signal.h>
#include <stdlib.h>

#include "trace/events.h"

static void ten_million_calls_on_eight_threads_are_all_there(UNUSED void **state)
{
	skip_if_sanitized();
	struct outcome outcome = must_run(
		TRACE
		"-o /dev/fd/3 " CALL_TABLES "threads=1250000 3>&1 | grep -F hipMalloc | "
		"cut -d, -f5 | uniq -c | awk '{ n[$2] += $1 } END { for (t in n) print n[t] }'");

	assert_int_equal(summary_count(outcome.err, "hipMalloc"), 10000000);
	assert_int_equal(count_occurrences(outcome.out, "\n"), 8);
	assert_int_equal(count_occurrences(outcome.out, "1250000\n"), 8);
}

static long peak_kib(const char *prefix, const char *steps)
{
	return strtol(must_run("%s " CALL_TABLES "%s memory", prefix, steps).out, NULL, 10);
}

static void memory_does_not_grow_with_the_run(UNUSED void **state)
{
	skip_if_sanitized();
	long untraced = peak_kib("", "malloc");

	assert_in_range(peak_kib(TRACE "-o /dev/null", "malloc=5000000"), untraced,
			untraced + 4096);
	assert_in_range(peak_kib(TRACE "-o /dev/null", "short-threads=3000"), untraced,
			untraced + 4096);
}

static void short_threads_each_have_their_calls(UNUSED void **state)
{
	must_run(TRACE CALL_TABLES "short-threads=1000");

	struct events events = events_load("trace.json");
	assert_int_equal(events_count(events, 'X', "hipMalloc"), 1000);
	assert_in_range(events_count(events, 'M', "thread_name"), 1000, 1001);
}

static void endless_range_names_are_summed_up_in_bounded_memory(UNUSED void **state)
{
	struct outcome outcome = must_run(TRACE CALL_TABLES "numbered-ranges=100000");

	assert_true(summary_count(outcome.err, "(all others)") > 0);
	assert_string_equal(must_run("grep -o '\"step [0-9]*\"' trace.json | sort -u | wc -l").out,
			    "100000\n");
}

static void finished_calls_outlive_a_fatal_signal(UNUSED void **state)
{
	static const int signals[] = { SIGKILL, SIGSEGV };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct outcome outcome = run(
			"ulimit -c 0; export ASAN_OPTIONS=handle_segv=0 TSAN_OPTIONS=handle_segv=0; exec " TRACE
				CALL_TABLES "malloc=100001 raise=%d",
			signals[i]);

		assert_int_equal(outcome.status, 128 + signals[i]);
		assert_int_equal(summary_count(outcome.err, "hipMalloc"), 100001);
	}
}

static void a_kill_in_mid_flight_loses_no_finished_call(UNUSED void **state)
{
	for (int round = 0; round < 5; round++) {
		struct outcome outcome = run("rm -f counts; exec " TRACE "-o /dev/null " CALL_TABLES
					     "race-to-kill=%d",
					     (is_sanitized ? 2000 : 50000) << round);
		const long *counts = (const void *)read_file("counts");
		long finished = 0;

		for (int i = 0; i < 8; i++)
			finished += counts[i];
		/* A thread may have died between a return and its count. */
		assert_in_range(summary_count(outcome.err, "hipMalloc"), finished, finished + 8);
	}
}

static void the_call_that_a_program_died_in_is_shown(UNUSED void **state)
{
	struct outcome outcome = run("exec " TRACE CALL_TABLES "malloc die-in-call");

	assert_contains(outcome.err, "Still in progress at the end\n    1  hipDeviceSynchronize\n");
	events_only(events_load("trace.json"), 'B', "hipDeviceSynchronize");
}

static void records_can_be_reported_after_rocreg_itself_was_killed(UNUSED void **state)
{
	struct process *process = process_start("mkdir tmp; TMPDIR=tmp exec " TRACE CALL_TABLES
						"malloc=50000 print=ready read");

	process_read_line(process);
	kill(process_pid(process), SIGKILL);
	process_finish(process);
	assert_int_equal(
		summary_count(must_run(REPORT "-o saved.json tmp/rocreg-*").err, "hipMalloc"),
		50000);
}

static void a_program_may_take_over_every_descriptor(UNUSED void **state)
{
	struct outcome outcome =
		must_run(TRACE CALL_TABLES "malloc replace-descriptors malloc=100000");

	assert_int_equal(summary_count(outcome.err, "hipMalloc"), 100001);
	assert_string_equal(must_run("wc -c < bystander").out, "0\n");
}

static void a_program_with_no_descriptor_left_loses_nothing(UNUSED void **state)
{
	struct outcome outcome = must_run("echo ab | { " TRACE CALL_TABLES
					  "use-up-descriptors malloc=100000 threads=1000 "
					  "fork malloc end read; cat; }");

	assert_int_equal(summary_count(outcome.err, "hipMalloc"), 108001);
	assert_lacks(outcome.err, "missing");
	assert_string_equal(outcome.out, "b\n");
}

static void a_full_disk_is_an_error_and_the_program_runs_on(UNUSED void **state)
{
	static const char *const sizes[] = { "2m", "64k" };

	skip_if_sanitized(); /* the sanitizers use TMPDIR too */
	need("mkdir small; unshare -rm mount -t tmpfs none small");
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct outcome outcome =
			run("unshare -rm sh -c 'mount -t tmpfs -o size=%s none small && "
			    "TMPDIR=small " TRACE CALL_TABLES
			    "malloc=1000000 thread free end print=done'",
			    sizes[i]);

		assert_string_equal(outcome.out, "done\n");
		assert_contains(outcome.err, "small is full (No space left on device); set TMPDIR");
		assert_int_equal(outcome.status, 1);
		assert_int_equal(summary_count(outcome.err, "hipMalloc") > 50000, i == 0);
	}
}

static void a_limit_on_file_size_does_not_kill_the_program(UNUSED void **state)
{
	struct outcome outcome = run("ulimit -f 2000; " TRACE "-o /dev/null " CALL_TABLES
				     "malloc=1000000 print=done");

	assert_string_equal(outcome.out, "done\n");
	assert_contains(outcome.err, "ulimit -f");
	assert_int_equal(outcome.status, 1);
}

static void a_trace_that_cannot_be_written_spares_the_old_one_and_the_records(UNUSED void **state)
{
	struct outcome outcome = run(
		"mkdir tmp; echo old > trace.json; ulimit -f 2000; TMPDIR=tmp " TRACE CALL_TABLES
		"malloc=50000");

	assert_int_equal(outcome.status, 1);
	assert_contains(outcome.err, "cannot write trace.json: File too large");
	assert_contains(outcome.err, "records are kept in");
	assert_string_equal(must_run("cat trace.json; ls -A").out, "old\ntmp\ntrace.json\n");
	assert_int_equal(summary_count(must_run(REPORT "tmp/*").err, "hipMalloc"), 50000);
	assert_contains(run("TMPDIR=tmp " TRACE "-o /dev/full " CALL_TABLES "malloc").err,
			"No space left on device");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(ten_million_calls_on_eight_threads_are_all_there),
		TEST(memory_does_not_grow_with_the_run),
		TEST(short_threads_each_have_their_calls),
		TEST(endless_range_names_are_summed_up_in_bounded_memory),
		TEST(finished_calls_outlive_a_fatal_signal),
		TEST(a_kill_in_mid_flight_loses_no_finished_call),
		TEST(the_call_that_a_program_died_in_is_shown),
		TEST(records_can_be_reported_after_rocreg_itself_was_killed),
		TEST(a_program_may_take_over_every_descriptor),
		TEST(a_program_with_no_descriptor_left_loses_nothing),
		TEST(a_full_disk_is_an_error_and_the_program_runs_on),
		TEST(a_limit_on_file_size_does_not_kill_the_program),
		TEST(a_trace_that_cannot_be_written_spares_the_old_one_and_the_records),
	};

	return RUN_TESTS(tests, argc, argv);
}
