/* Functions, inlined calls and lines, from whatever files the program had loaded. */
#include "sample/stacks.h"

#define NAMES_SOURCE "sample/fixtures/names.cpp"

static void names_are_demangled_and_inlined_ones_shown(UNUSED void **state)
{
	static const char *const builds[] = { "", "-gdwarf-4 -fno-pie -no-pie", "-gsplit-dwarf",
					      "-flto" };

	skip_if_sanitized();
	for (size_t i = 0; i < ARRAY_SIZE(builds); i++) {
		must_run(
			"c++ -O2 -g %s -I\"$SOURCE\"/include -I\"$SOURCE\"/src -I\"$SOURCE\"/tests "
			"\"$SOURCE\"/tests/" NAMES_SOURCE " -o names",
			builds[i]);
		assert_stacks(sample("./names"), ";spin",
			      ";main;physics::Solver<double>::step\\(int\\);"
			      "physics::Solver<double>::relax\\(double\\);burn[^;]*;spin");
	}
}

static void lines_are_those_of_the_calls(UNUSED void **state)
{
	assert_stacks(
		sample("--lines \"$FIXTURES/sample-names\""), ";spin",
		text("step\\(int\\) \\(names.cpp:%d\\);[^;]*relax\\(double\\) \\(names.cpp:%d\\);"
		     "burn[^;]* \\(burn.h:\\d+\\);spin[^;]* \\(burn.h:\\d+\\);",
		     line_of(NAMES_SOURCE, "the line in step"),
		     line_of(NAMES_SOURCE, "the line in relax")));
}

static void a_stripped_program_has_names_from_its_debug_file(UNUSED void **state)
{
	must_run("objcopy --only-keep-debug " STACKS "p.debug && "
		 "objcopy --strip-all --add-gnu-debuglink=p.debug " STACKS "p");
	assert_stacks(sample("./p leaf"), ";spin;", ";main;scenarios_run;leaf;burn;spin;");
	must_run("rm p.debug");
	assert_true(count(sample("./p leaf"), "^p;\\[p\\];__libc_start_main;.*\\[p\\];$") > 0);
}

static void libraries_that_take_turns_at_one_address_are_told_apart(UNUSED void **state)
{
	static const char *const preparations[] = { "cp", "objcopy -R .note.gnu.build-id" };

	for (size_t i = 0; i < ARRAY_SIZE(preparations); i++) {
		must_run(
			"for f in libsample-apple.so libsample-melon.so; do %s \"$FIXTURES/$f\" $f; done",
			preparations[i]);

		assert_string_not_equal(must_run(SAMPLE "-o a.folded " STACKS "plugins").out,
					"0\n");

		const char *stacks = read_file("a.folded");
		assert_stacks(stacks, ";(apple|melon);", FROM_MAIN "plugins;plugin_work;");
		assert_float_equal(share(stacks, ";melon;", ";apple;"), 75, TICK_TOLERANCE);
	}
}

static void a_library_that_was_replaced_gives_no_wrong_names(UNUSED void **state)
{
	struct outcome result =
		must_run("cp \"$FIXTURES\"/libsample-*.so . && " SAMPLE "-o a.folded sh -c '" STACKS
			 "plugins; mv libsample-melon.so libsample-apple.so'");
	const char *stacks = read_file("a.folded");

	assert_int_equal(count(stacks, "melon;|apple;"), 0);
	assert_stacks(stacks, ";\\[libsample-apple.so\\];", FROM_MAIN "plugins;");
	assert_contains(result.err, "libsample-apple.so: it has been replaced by another build");
	assert_contains(result.err, "libsample-melon.so: No such file");
}

static void a_library_is_found_with_no_descriptor_left(UNUSED void **state)
{
	must_run("cp \"$FIXTURES\"/libsample-apple.so .");
	assert_stacks(sample(STACKS "starved"), ";apple;", FROM_MAIN "starved;plugin_work;");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(names_are_demangled_and_inlined_ones_shown),
		TEST(lines_are_those_of_the_calls),
		TEST(a_stripped_program_has_names_from_its_debug_file),
		TEST(libraries_that_take_turns_at_one_address_are_told_apart),
		TEST(a_library_that_was_replaced_gives_no_wrong_names),
		TEST(a_library_is_found_with_no_descriptor_left),
	};

	return RUN_TESTS(tests, argc, argv);
}
