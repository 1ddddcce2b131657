/* `rocreg causal` as a command: its files, repeats, plans and refusals. */
#include <signal.h>

#include "result.h"

#define QUICK "-e -s 50 --function hipMemcpy -- " WORKLOAD "copy 1r"

static guint runs_in(const char *path)
{
	g_autoptr(GPtrArray) profile = must_load(path);

	return profile->len;
}

static void repeated_runs_add_up_in_every_format(UNUSED void **state)
{
	for (const char *const *ending = results_endings; *ending; ending++) {
		const char *path = text("r \xc3\xa9%s", *ending);

		must_run(CAUSAL "-o '%s' " QUICK, path);
		assert_contains(must_run(CAUSAL "-o '%s' " QUICK, path).err, "from 4 experiments");
		assert_int_equal(runs_in(path), 2);
		must_run(CAUSAL "-o '%s' --reset " QUICK, path);
		assert_int_equal(runs_in(path), 1);
	}
}

static void jobs_that_end_together_lose_nothing(UNUSED void **state)
{
	must_run("for i in 1 2 3 4 5 6; do " CAUSAL "-o p.coz " QUICK " & done; wait");
	assert_int_equal(runs_in("p.coz"), 6);
}

static void another_file_is_not_overwritten(UNUSED void **state)
{
	struct outcome outcome = run("echo '{}' > p.json; " CAUSAL "-o p.json -- touch ran");

	assert_int_equal(outcome.status, 1);
	assert_contains(outcome.err, "p.json: not a causal profile; --reset replaces it");
	assert_string_equal(must_run("ls; cat p.json").out, "p.json\n{}\n");
}

static void a_rebuilt_program_starts_afresh(UNUSED void **state)
{
	const char *line = CAUSAL "-e -s 50 --function slow -- ./program barrier 5r";

	must_run("cp " WORKLOAD "program && %s", line);
	assert_contains(must_run("cp \"$FIXTURES/causal-unmarked\" program && %s", line).err,
			"1 earlier run is left out: the program has been rebuilt");
	assert_int_equal(runs_in("causal.html"), 2);
}

static const char *speedups_in(const char *path)
{
	return must_run("grep -o 'speedup=[0-9.]*' %s | cut -d = -f 2 | xargs", path).out;
}

static void fixed_speedups_come_with_baselines(UNUSED void **state)
{
	must_run(CAUSAL "-o p.coz -s 35 --length 0.02 -- " WORKLOAD "copy 4x");
	assert_string_equal(must_run("grep -o 'speedup=[0-9.]*' p.coz | sort -u | xargs").out,
			    "speedup=0.00 speedup=0.35\n");
}

static void a_seed_repeats_the_order(UNUSED void **state)
{
	for (int i = 0; i < 3; i++)
		must_run(CAUSAL
			 "-o %d.coz --seed %d -e -s 10-40:10 --function hipMemcpy -- " WORKLOAD
			 "copy 1r",
			 i, i / 2);
	assert_string_equal(speedups_in("0.coz"), speedups_in("1.coz"));
	assert_string_not_equal(speedups_in("0.coz"), speedups_in("2.coz"));
}

static void duration_ends_the_experiments(UNUSED void **state)
{
	must_run(CAUSAL
		 "-o p.coz --duration 0.001 -- sh -c '\"$0\" copy 3x; \"$0\" copy 40r' " WORKLOAD);
	assert_in_range(count_occurrences(read_file("p.coz"), "experiment\t"), 2, 3);
}

static void a_plan_runs_nothing_and_its_lines_run_anywhere(UNUSED void **state)
{
	struct outcome planned = must_run(
		CAUSAL
		"--plan jobs -o 'my runs.coz' -e -n 2 -s 0,20,50 --seed 5 --function hipMemcpy "
		"--exclude-source 'a b*' -- sh -c 'echo \"$0\" >> ran; exec \"$@\"' \"it's; \\$x\" " WORKLOAD
		"copy 1r");

	assert_contains(planned.err, "planned 4 runs");
	assert_string_equal(must_run("ls").out, "jobs\n");
	assert_contains(read_file("jobs"), "--exclude-source 'a b*'");
	assert_contains(read_file("jobs"), "--speedups 50 --seed 8 --output 'my runs.4.coz' -- sh");
	must_run("for n in 4 3 2 1; do sed -n ${n}p jobs | sh || exit; done");
	assert_int_equal(count_occurrences(read_file("ran"), "it's; $x\n"), 8);
	assert_contains(must_run(REPORT "-o all.coz 'my runs'.*.coz").err, "from 8 experiments");
	assert_string_equal(speedups_in("all.coz"), "0.00 0.20 0.00 0.50 0.00 0.20 0.00 0.50\n");
	assert_int_equal(count_occurrences(
				 must_run(CAUSAL "--plan - -n 3 --function f,g -- true").out, "\n"),
			 6);
}

static void each_run_reads_the_same_input(UNUSED void **state)
{
	assert_string_equal(must_run("echo text > input; " CAUSAL "-n 2 -- cat < input").out,
			    "text\ntext\n");
}

static void what_was_measured_survives_a_kill(UNUSED void **state)
{
	struct outcome outcome =
		run(CAUSAL "-o p.coz -n 5 -- sh -c '\"$0\" copy 3x; kill -KILL $$' " WORKLOAD);

	assert_int_equal(outcome.status, 128 + SIGKILL);
	assert_int_equal(count_occurrences(outcome.out, "\n"), 1);
	assert_in_range(count_occurrences(read_file("p.coz"), "experiment\t"), 2, 6);
}

static void an_interrupt_ends_the_repeats_and_still_reports(UNUSED void **state)
{
	struct process *process = process_start(
		"exec " CAUSAL "-o p.coz -n 100 -- sh -c 'echo ready; exec sleep 600'");

	assert_string_equal(process_read_line(process), "ready");
	kill(process_pid(process), SIGTERM);
	assert_string_equal(process_finish(process).out, "");
	assert_int_equal(runs_in("p.coz"), 1);
}

static void bad_options_are_refused_before_anything_runs(UNUSED void **state)
{
	static const char *const cases[][2] = {
		{ "-s 0.3", "whole percentages from 0 to 100" },
		{ "-o p.txt", ".coz or .json or .html" },
		{ "--line solve.c", "--line takes FILE:LINE" },
		{ "-n 0", "--runs takes a whole number from 1" },
		{ "--seed -2", "--seed takes a whole number from 0" },
		{ "-f 1", "--frequency takes a whole number from 100" },
		{ "--wait soon", "--wait takes a plain number" },
		{ "-e --length 1", "does not go with --end-to-end" },
		{ "-e --progress p", "does not go with --end-to-end" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_refused(run(CAUSAL "%s -- touch ran", cases[i][0]), 2, cases[i][1]);
	assert_int_equal(run(CAUSAL "-- ./missing").status, 127);
	assert_int_equal(run(CAUSAL "--plan jobs -- ./missing").status, 127);
	assert_contains(run(CAUSAL "--plan jobs -- echo 'a\nb'").err, "line break");
	assert_string_equal(must_run("ls").out, "");
}

static void many_runs_leave_no_pile_of_records(UNUSED void **state)
{
	struct outcome outcome = must_run(
		CAUSAL "-n 3 -- sh -c 'ls \"$TMPDIR\"/rocreg-*; exec " WORKLOAD "barrier 1r'");

	assert_int_equal(count_occurrences(outcome.out, "session\n"), 3);
	assert_lacks(outcome.out, ".stream");
}

static void other_commands_are_pooled_only_on_request(UNUSED void **state)
{
	const char *other = "-e -s 50 --function hipMemcpy -- " WORKLOAD "copy 2r";

	must_run(CAUSAL QUICK);
	assert_lacks(must_run(CAUSAL QUICK).err, "different commands");
	assert_refused(run(CAUSAL "%s", other), 2, "causal.html holds runs of another command");
	assert_int_equal(runs_in("causal.html"), 2);
	assert_contains(must_run(CAUSAL "-o causal.html %s", other).err,
			"pool runs of different commands");
	must_run(CAUSAL "--reset %s", other);
	assert_int_equal(runs_in("causal.html"), 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(repeated_runs_add_up_in_every_format),
		TEST(jobs_that_end_together_lose_nothing),
		TEST(another_file_is_not_overwritten),
		TEST(a_rebuilt_program_starts_afresh),
		TEST(fixed_speedups_come_with_baselines),
		TEST(a_seed_repeats_the_order),
		TEST(duration_ends_the_experiments),
		TEST(a_plan_runs_nothing_and_its_lines_run_anywhere),
		TEST(each_run_reads_the_same_input),
		TEST(what_was_measured_survives_a_kill),
		TEST(an_interrupt_ends_the_repeats_and_still_reports),
		TEST(bad_options_are_refused_before_anything_runs),
		TEST(many_runs_leave_no_pile_of_records),
		TEST(other_commands_are_pooled_only_on_request),
	};

	return RUN_TESTS(tests, argc, argv);
}
