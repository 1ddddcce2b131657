/* The wrapper of pthread_create, and its public header. */
#include "sample/stacks.h"

/* From the line "NAME TID" that the program has printed. */
static long tid_of(const char *output, const char *name)
{
	const char *line = strstr(text("\n%s", output), text("\n%s ", name));

	assert_non_null(line);
	return strtol(line + strlen(name) + 2, NULL, 10);
}

static void assert_line(const char *lines, const char *pattern)
{
	if (!g_regex_match_simple(pattern, lines, G_REGEX_MULTILINE, 0))
		fail_msg("no /%s/ in %s", pattern, lines);
}

static void the_summary_shows_who_started_whom(UNUSED void **state)
{
	struct outcome result = must_run(SAMPLE "--per-thread " THREADS "family");
	long first = tid_of(result.out, "first"), child = tid_of(result.out, "child");
	const char *summaries[] = { result.err, must_run(REPORT "-o a.folded sample.html").err };

	for (size_t i = 0; i < ARRAY_SIZE(summaries); i++) {
		assert_line(summaries[i], text(" %ld +- +first ", first));
		assert_line(summaries[i], text(" %ld +%ld +child ", child, first));
		assert_line(summaries[i], text(" %ld +%ld +grandchild ",
					       tid_of(result.out, "grandchild"), child));
	}
	assert_stacks(read_file("a.folded"), ";child;introduce;", text("^child \\(%ld\\);", child));
}

static void a_trace_shows_who_started_whom(UNUSED void **state)
{
	const char *out =
		must_run("RUNTIME=\"$FIXTURES/libtrace-plain.so\" \"$BIN/rocreg\" trace " THREADS
			 "family call")
			.out;
	const char *trace = read_file("trace.json");

	assert_int_equal(count_occurrences(trace, "\"thread start\""), 2);
	assert_line(trace, text("\"tid\":%ld,.*\"parent\":%ld}", tid_of(out, "child"),
				tid_of(out, "first")));
	assert_line(trace, text("\"tid\":%ld,.*\"parent\":%ld}", tid_of(out, "grandchild"),
				tid_of(out, "child")));
}

static void threads_are_torn_down_however_they_end(UNUSED void **state)
{
	struct outcome result = must_run(SAMPLE "-o a.folded " THREADS "endings");
	const char *stacks = read_file("a.folded");

	assert_string_equal(result.out, "results 1 2 1\nstandard 4, alarms left 0\n");
	assert_true(count(stacks, ";returns;") > 0 && count(stacks, ";exits;") > 0 &&
		    count(stacks, ";is_cancelled;") > 0 && count(stacks, ";standard_thread;") > 0);
}

static void a_failed_create_fails_as_it_would_have(UNUSED void **state)
{
	skip_if_sanitized();

	struct outcome result = must_run(SAMPLE "-o a.folded " THREADS "failures");
	assert_string_equal(result.out, "1000 refused\n");
	assert_string_equal(must_run(THREADS "failures").out, result.out);
	assert_true(count(read_file("a.folded"), ";failures;burn;") > 0);
	assert_int_equal(count_occurrences(result.err, "  sample-threads\n"), 2);
}

static void a_process_ends_with_its_last_thread(UNUSED void **state)
{
	skip_if_sanitized();
	assert_true(count(sample(THREADS "outlive-main"), ";returns;") > 0);
	assert_true(count(sample("--wall " THREADS "outlive-main"), ";returns;") > 0);
}

static void a_thousand_threads_at_once_need_no_descriptors(UNUSED void **state)
{
	struct outcome result = must_run("ulimit -n 256; " SAMPLE "-o a.folded " THREADS "crowd");

	assert_contains(result.err, "and 993 more threads");
	assert_true(count(read_file("a.folded"), ";one_of_many;") > 0);
}

static void assert_left_out(const char *options, const char *program)
{
	struct outcome result = must_run(SAMPLE "-o a.folded %s %s leave-out", options, program);
	const char *stacks = read_file("a.folded");

	assert_contains(result.out, "was 1, then 0");
	assert_int_equal(count(stacks, "^child;"), 0);
	assert_true(count(stacks, "^grandchild;.*;introduce;") > 0);
}

static void a_thread_can_leave_out_those_that_it_creates(UNUSED void **state)
{
	assert_left_out("", THREADS);
	assert_left_out("--wall", THREADS);
}

static void the_header_needs_nothing_linked(UNUSED void **state)
{
	skip_if_sanitized();
	must_run(
		"cc -D_GNU_SOURCE -O2 -g -fno-pie -no-pie -pthread -I\"$SOURCE\"/include -I\"$SOURCE\"/src "
		"-I\"$SOURCE\"/tests \"$SOURCE\"/tests/sample/fixtures/threads.c -ldl -o program");
	assert_contains(must_run("./program leave-out").out, "was 1, then 1");
	assert_left_out("", "./program");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(the_summary_shows_who_started_whom),
		TEST(a_trace_shows_who_started_whom),
		TEST(threads_are_torn_down_however_they_end),
		TEST(a_failed_create_fails_as_it_would_have),
		TEST(a_process_ends_with_its_last_thread),
		TEST(a_thousand_threads_at_once_need_no_descriptors),
		TEST(a_thread_can_leave_out_those_that_it_creates),
		TEST(the_header_needs_nothing_linked),
	};

	return RUN_TESTS(tests, argc, argv);
}
