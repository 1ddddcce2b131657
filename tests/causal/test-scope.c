/* Which code is a candidate: matching, --list, and what then gets tried. */
#include "causal/scope.h"
#include "result.h"

#define EXACT "\"$FIXTURES/causal-exact\""

static void functions_answer_to_the_names_that_people_use(UNUSED void **state)
{
	static const char name[] =
		"void sim::Grid<std::pair<int, long> >::step<double>(char*) const";
	static const char *const good[] = {
		name,    "step", "step<double>", "st*", "sim::Grid<std::pair<int, long> >::step",
		"sim::*"
	};
	static const char *const bad[] = { "tep", "ste", "Grid", "char", "pair", "long", "const" };

	for (size_t i = 0; i < ARRAY_SIZE(good); i++)
		assert_true(function_matches(good[i], name));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(function_matches(bad[i], name));
	assert_true(function_matches("operator[]", "Row::operator[](int)"));
	assert_true(function_matches("f", "(anonymous namespace)::f()"));
	assert_false(function_matches("hipMemcpy", "hipMemcpyAsync"));
}

static void lines_answer_to_any_tail_of_their_path(UNUSED void **state)
{
	assert_true(line_matches("a.c:12", "/src/lib/a.c:12"));
	assert_true(line_matches("lib/a.c:12", "/src/build/../lib/a.c:12"));
	assert_true(path_matches("libm.so", "/lib/libm.so.6") &&
		    path_matches("libm.so.6", "/lib/libm-2.28.so"));
	assert_false(path_matches("libm.so", "/lib/libmvec-2.28.so"));
	assert_false(line_matches("a.c:1", "/src/lib/a.c:12"));
	assert_false(line_matches("a.c:12", "/src/lib/data.c:12"));
}

static void lists_are_split_outside_brackets(UNUSED void **state)
{
	struct scope scope = { .functions =
				       g_strsplit(" a, f(int, int) ,m<a, b>::g,|_Z1hi", "|", 0) };

	assert_true(scope_prepare(&scope, NULL));

	g_autofree char *joined = g_strjoinv("|", scope.functions);
	assert_string_equal(joined, "a|f(int, int)|m<a, b>::g|h(int)");
	scope_clear(&scope);
}

static char *frames_text(struct debuginfo *info, uint64_t address)
{
	const GArray *frames = debuginfo_lookup(info, address);
	GString *result = g_string_new(NULL);

	for (guint i = 0; i < frames->len; i++) {
		const struct source_frame *frame = &g_array_index(frames, struct source_frame, i);

		g_string_append_printf(result, "%s:%d ", frame->function, frame->line);
	}
	return g_string_free(result, FALSE);
}

/* Otherwise a call that follows an inlined function would be sped up along with it. */
static void every_byte_of_a_stretch_belongs_to_the_same_code(UNUSED void **state)
{
	g_autoptr(debuginfo_t) info =
		debuginfo_open(BUILD_DIR "/tests/fixtures/causal-workload", NULL, 0, NULL);
	uint64_t start, end = 0, stretches = 0;

	while (debuginfo_next_function(info, end, &start, &end)) {
		for (uint64_t next; start < end; start = next, stretches++) {
			g_autofree char *first = frames_text(info, start);

			next = debuginfo_next_change(info, start);
			for (uint64_t address = start; address < MIN(next, end); address++) {
				g_autofree char *here = frames_text(info, address);

				assert_string_equal(here, first);
			}
		}
	}
	assert_true(stretches > 200);
}

/* The row of --list for `name`, with single spaces. */
static const char *row(const char *options, const char *name)
{
	return must_run(CAUSAL "--list %s -- " EXACT
			       " | tr -s ' ' | cut -c 2- | grep -E '[ /]%s($| )'",
			options, name)
		.out;
}

static void the_list_gives_each_reason(UNUSED void **state)
{
	const char *line = text("exact.c:%d", line_of(EXACT_SOURCE, "the calling line"));

	assert_string_equal(row("", "caller"), "function caller\n");
	assert_string_equal(row("", "inlined"), "function inlined\n");
	assert_string_equal(row("", "copier"), "function copier\n");
	assert_true(starts_with(row("", line), "line /"));
	assert_contains(row("", "main"), "it spans the whole run");
	assert_contains(row("", "libc[-.].*"), "part of the system");

	assert_string_equal(row("--function main", "main"), "function main\n");
	assert_contains(row("--function 'call*'", "other"), "outside --function");
	assert_true(starts_with(row("--function caller", line), "line /"));
	assert_contains(row("--function other", line), "outside --function");
	assert_contains(row("--exclude-function 'call*'", "callee"), "--exclude-function");
	assert_contains(row("--source stand-in.c", "caller"), "outside --source");
	assert_string_equal(row("--source causal/fixtures/", "caller"), "function caller\n");
	assert_contains(row("--exclude-source '*act.c'", line), "--exclude-source");
	assert_contains(row("--binary libcausal-stand-in.so", "causal-exact"), "outside --binary");
	assert_contains(row("--exclude-binary 'libcausal*'", "libcausal-stand-in.so"),
			"--exclude-binary");
	must_run("ln -s \"$FIXTURES/libcausal-stand-in.so\" link");
	assert_string_equal(row("--binary ./link", "copier"), "function copier\n");
	assert_string_equal(row("--binary libc.so", "qsort"), "function qsort\n");
	assert_string_equal(row("--function qsort", "qsort"), "function qsort\n");
}

static void the_list_names_what_cannot_be_read(UNUSED void **state)
{
	must_run("strip -g -o no-lines " EXACT " && strip -o bare " EXACT
		 " && printf '#!/bin/sh\\ntouch ran' > script && chmod +x script");
	assert_contains(must_run(CAUSAL "--list -- ./no-lines").out, "no debug information");
	assert_contains(must_run(CAUSAL "--list -- ./bare").out, "no symbols");
	assert_contains(must_run(CAUSAL "--list -- ./script").out, "a script");
	assert_string_equal(must_run("ls").out, "bare\nno-lines\nscript\n");
}

/* The candidates that took time, in order. A stray sample can add any code that runs only briefly.
 */
static const char *tried(const char *options)
{
	must_run(CAUSAL "--reset -o p.coz -e -s 0 %s -- " EXACT " cpu", options);
	return must_run(
		       "sed -n 's/^experiment.selected=\\([^\t]*\\).*/\\1/p' p.coz | sed 's|.*/||' |"
		       "grep -Ex 'main|calle[er]|inlined|other|exact.c:.*' | sort | xargs")
		.out;
}

static void experiments_keep_to_the_scope(UNUSED void **state)
{
	skip_if_thread_sanitized();
	assert_string_equal(tried(""), "callee caller inlined other\n");
	assert_string_equal(tried("--function 'call*,other' --exclude-function callee"),
			    "caller other\n");
	assert_string_equal(tried("--exclude-source clock.h,exact.c"), "\n");
	assert_string_equal(tried("--binary libcausal-stand-in.so"), "\n");
	assert_string_equal(tried("--lines --function caller"),
			    text("exact.c:%d\n", line_of(EXACT_SOURCE, "the calling line")));
}

static void the_list_runs_nothing_that_the_program_names(UNUSED void **state)
{
	write_file("touch.c",
		   "#include <fcntl.h>\nint main(void) { return creat(\"ran\", 0600) < 0; }\n");
	must_run("cc -static touch.c -o interpreter && cc -g touch.c -Wl,-I,$PWD/interpreter");
	assert_contains(must_run(CAUSAL "--list -- ./a.out").out, "/libc");
	assert_lacks(list_folder("."), " ran");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(functions_answer_to_the_names_that_people_use),
		TEST(lines_answer_to_any_tail_of_their_path),
		TEST(lists_are_split_outside_brackets),
		TEST(every_byte_of_a_stretch_belongs_to_the_same_code),
		TEST(the_list_gives_each_reason),
		TEST(the_list_names_what_cannot_be_read),
		TEST(experiments_keep_to_the_scope),
		TEST(the_list_runs_nothing_that_the_program_names),
	};

	return RUN_TESTS(tests, argc, argv);
}
