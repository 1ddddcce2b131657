/* The command line, the two formats, and their merging by `rocreg report`. */
#include "sample/stacks.h"

#define VERSION_1_PAGE                                                               \
	"<script id=\"data\" type=\"application/json\" data-kind=\"rocreg-sample\">" \
	"{\"version\":1,\"clock\":\"cpu\",\"period\":1000,\"threads\":["             \
	"{\"name\":\"app\",\"pid\":7,\"tid\":7,\"parent\":0,\"rank\":2,\"self\":0}," \
	"{\"name\":\"io\",\"pid\":7,\"tid\":8,\"parent\":7,\"self\":1000}],"         \
	"\"names\":[\"main\",\"f\"],\"nodes\":[0,0,2000,2,1,3000.25,1,1,4000]}</script>"

static void bad_options_are_refused_before_anything_runs(UNUSED void **state)
{
	static const char *const frequencies[] = { "0", "-5", "10001", "1,5", "fast", "''" };

	for (size_t i = 0; i < ARRAY_SIZE(frequencies); i++)
		assert_refused(run(SAMPLE "-f %s touch ran", frequencies[i]), 2, "from 1 to 10000");
	assert_refused(run(SAMPLE "-o a.svg touch ran"), 2, ".folded");
	assert_refused(run(SAMPLE "no-such-program"), 127, "no-such-program");
	assert_string_equal(must_run("ls").out, "");
	must_run(SAMPLE "-f ' 99 ' -o A.HTML true && grep -q DOCTYPE A.HTML");
}

static void status_and_output_are_the_programs(UNUSED void **state)
{
	struct outcome result = run(SAMPLE "--wall sh -c 'echo out; exit 7'");

	assert_string_equal(result.out, "out\n");
	assert_int_equal(result.status, 7);
	assert_contains(read_file("sample.html"), "\"clock\":\"wall\"");
}

static void an_empty_profile_says_why(UNUSED void **state)
{
	/* Now and then a sample does land in so short a run. */
	struct outcome result =
		must_run("for try in $(seq 20); do " SAMPLE
			 "-f 1 --timers -o a.folded true; test -s a.folded || break; done");

	assert_contains(result.err, "too little CPU time; --wall shows");
	assert_contains(must_run(REPORT "a.folded").err, "there are no samples in a.folded");
}

static void each_process_and_rank_can_have_its_file(UNUSED void **state)
{
	skip_if_thread_sanitized();
	must_run(SAMPLE "-o p-%%p.folded sh -c '" STACKS "libc; " STACKS "realigned; :'");
	assert_string_equal(must_run("grep -l ';leaf;' p-*.folded | wc -l").out, "2\n");

	must_run("for r in 0 1; do OMPI_COMM_WORLD_RANK=$r " SAMPLE "-o r%%r.html " STACKS
		 "leaf || exit; " REPORT "-o r$r.folded r$r.html; done");
	must_run(REPORT "-o all.html r0.html r1.html && " REPORT "-o all.folded all.html");
	assert_contains(read_file("all.html"), "\"rank\":0");
	assert_contains(read_file("all.html"), "\"rank\":1");

	long apart =
		count(read_file("r0.folded"), ";leaf;") + count(read_file("r1.folded"), ";leaf;");
	assert_true(apart > 20);
	assert_in_range(count(read_file("all.folded"), ";leaf;"), apart - 3, apart + 3);
}

static void samples_outlive_a_file_that_cannot_be_written(UNUSED void **state)
{
	skip_if_thread_sanitized();

	struct outcome result =
		run("mkdir tmp; TMPDIR=$PWD/tmp " SAMPLE "-o /dev/full " STACKS "leaf");
	assert_contains(result.err, "the raw records are kept in");
	assert_int_equal(result.status, 1);
	must_run(REPORT "-o a.folded tmp/*");
	assert_stacks(read_file("a.folded"), ";leaf;", FROM_MAIN "leaf;");
}

static void folded_files_add_up_as_people_save_them(UNUSED void **state)
{
	write_file("a.folded", "app;main;f 3\napp;main;f;f 4\napp 1\n");
	write_file(
		"b.FOLDED",
		"\xef\xbb\xbf"
		"app;main;f\t2 \r\n\r\n# a note\r\napp;g(int, long) 2  1.5\r\napp;g(int, long) 2 0.5");

	struct outcome result = must_run(REPORT "-o all.folded a.folded b.FOLDED");
	assert_string_equal(read_file("all.folded"),
			    "app 1\napp;g(int, long) 2 2\napp;main;f 5\napp;main;f;f 4\n");
	assert_true(g_regex_match_simple("75.0% +75.0% +9 +f\n", result.err, 0, 0));
	must_run(REPORT "-o all.html all.folded && " REPORT
			"-o back.folded all.html && cmp all.folded back.folded");
}

static void a_page_of_version_1_opens(UNUSED void **state)
{
	write_file("a.html", VERSION_1_PAGE);
	must_run(REPORT "-o a.folded a.html");
	assert_string_equal(read_file("a.folded"), "app;main 2\napp;main;f 3\nio 1\nio;f 4\n");
}

static void pages_of_different_frequencies_add_up_by_time(UNUSED void **state)
{
	write_file("a.html", VERSION_1_PAGE);
	must_run("sed 's/\"period\":1000/\"period\":500/' a.html > b.html");
	must_run(REPORT "-o a.folded a.html b.html");
	assert_int_equal(count(read_file("a.folded"), "^io;f;"), 16);
}

static void files_that_do_not_fit_are_refused(UNUSED void **state)
{
	write_file("a.html", VERSION_1_PAGE);
	write_file("bad.folded", "a;b 1\na;b\n");
	write_file("out.folded", "good 1\n");
	must_run(
		"sed s/cpu/wall/ a.html > wall.html; sed 's/\"version\":1/\"version\":2/' a.html > new.html; "
		"head -c 200 a.html > cut.html; sed 's/,1,1,4000/,9,1,4000/' a.html > wrong.html");
	assert_refused(run(REPORT "-o out.folded a.html wall.html"), 1,
		       "CPU time and wall.html wall time");
	assert_refused(run(REPORT "-o out.folded new.html"), 1, "needs a newer rocreg");
	assert_refused(run(REPORT "-o out.folded cut.html"), 1, "cut.html");
	assert_refused(run(REPORT "-o out.folded wrong.html"), 1,
		       "wrong.html: its data is damaged");
	assert_refused(run(REPORT "-o out.folded bad.folded"), 1, "bad.folded: line 2: ");
	assert_refused(run(REPORT "a.html out.folded"), 1, "do not add up");
	assert_string_equal(read_file("out.folded"), "good 1\n");
}

static void any_name_stays_one_frame(UNUSED void **state)
{
	skip_if_thread_sanitized();
	must_run("cp " STACKS "\"$(printf 'a;b\\nc\\377')\" && " SAMPLE "-o a.folded ./a* leaf");
	assert_stacks(read_file("a.folded"), ";leaf;", "^a:b\\\\nc\xef\xbf\xbd;_start;");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(bad_options_are_refused_before_anything_runs),
		TEST(status_and_output_are_the_programs),
		TEST(an_empty_profile_says_why),
		TEST(each_process_and_rank_can_have_its_file),
		TEST(samples_outlive_a_file_that_cannot_be_written),
		TEST(folded_files_add_up_as_people_save_them),
		TEST(a_page_of_version_1_opens),
		TEST(pages_of_different_frequencies_add_up_by_time),
		TEST(files_that_do_not_fit_are_refused),
		TEST(any_name_stays_one_frame),
	};

	return RUN_TESTS(tests, argc, argv);
}
