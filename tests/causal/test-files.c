/* The three formats, and `rocreg report` on them. */
#include "result.h"

/* Every field of version 1, which each later release must go on reading. */
#define VERSION_1                                                                                                   \
	"startup\ttime=1700000000123456789\tversion=1\tseed=7\tcommand=./a \"b\"\tbinary=/a\tbuild=1f\n"            \
	"experiment\tselected=</script>\xc3\xa9=\tspeedup=0.00\tduration=1000\tselected-samples=3\tall-samples=4\n" \
	"throughput-point\tname=round\tdelta=10\n"                                                                  \
	"latency-point\tname=request\tarrivals=11\tdepartures=10\tdifference=1\tin-flight=0.25\n"                   \
	"experiment\tselected=</script>\xc3\xa9=\tspeedup=0.35\tduration=800\tselected-samples=2\tall-samples=5\n"  \
	"throughput-point\tname=round\tdelta=10\n"                                                                  \
	"latency-point\tname=request\tarrivals=10\tdepartures=10\tdifference=1\tin-flight=0.125\n"                  \
	"runtime\ttime=5000\tall-samples=9\tnote=one\tnote=two\n"                                                   \
	"samples\tlocation=f\tcount=5\n"

static void nothing_is_lost_between_formats(UNUSED void **state)
{
	write_file("a.coz", VERSION_1);
	must_run(REPORT "-o b.JSON a.coz && " REPORT "-o c.html b.JSON && " REPORT
			"-o d.coz c.html");
	assert_string_equal(read_file("d.coz"), VERSION_1);
	assert_contains(read_file("b.JSON"), "{\"speedup\":35,\"gain\":20,\"error\":null,");
	assert_contains(read_file("b.JSON"), "\"measure\":\"latency\",\"baseline\":25,");
	assert_contains(read_file("b.JSON"), "{\"speedup\":35,\"gain\":60,");
}

static void version_1_of_the_json_stays_readable(UNUSED void **state)
{
	write_file(
		"old.json",
		"{\"format\": \"rocreg-causal\", \"version\": 1, \"runs\": [{\"start\": \"5\", \"duration\": 9,"
		"\"command\": \"c\", \"binary\": \"\", \"build\": \"\", \"seed\": 1, \"samples\": 2, \"notes\": [],"
		"\"locations\": [{\"name\": \"f\", \"samples\": 2}], \"experiments\": [{\"selected\": \"f\","
		"\"speedup\": 10, \"duration\": 7, \"selected_samples\": 1, \"samples\": 2, \"points\": ["
		"{\"name\": \"p\", \"visits\": 3, \"arrivals\": 4, \"in_flight\": 2}]}]}]}");
	must_run(REPORT "-o new.coz old.json");
	assert_contains(read_file("new.coz"),
			"speedup=0.10\tduration=7\tselected-samples=1\tall-samples=2\n"
			"latency-point\tname=p\tarrivals=4\tdepartures=3\tdifference=2\t");
}

static void report_merges_formats_and_counts_each_run_once(UNUSED void **state)
{
	write_file("a.coz", VERSION_1);
	must_run("sed s/time=17/time=18/ a.coz > b.coz && " REPORT "-o b.json b.coz && " REPORT
		 "-o ab.html a.coz b.json");

	struct outcome outcome = must_run(REPORT "-o all.coz a.coz b.json ab.html");
	assert_int_equal(count_occurrences(read_file("all.coz"), "startup\t"), 2);
	assert_contains(outcome.err, "Time per \"round\": 100 ns, from 4 experiments");
	assert_contains(outcome.err, "20.0%");
}

static void files_of_coz_and_of_editors_are_read(UNUSED void **state)
{
	write_file("theirs.coz",
		   "\xef\xbb\xbf"
		   "startup\ttime=1\r\n"
		   "experiment\tselected=/a.c:3\tspeedup=0.00\tduration=100\tselected-samples=1\r\n"
		   "latency-point\tname=l\tarrivals=5\tdepartures=5\tdifference=4\r\n\r\n"
		   "experiment\tselected=/a.c:3\tspeedup=0.50\tduration=100\tselected-samples=1\r\n"
		   "latency-point\tname=l\tarrivals=5\tdepartures=5\tdifference=3\r\n"
		   "runtime\ttime=9");
	assert_contains(must_run(REPORT "theirs.coz").err, "25.0%");
}

static void bad_files_get_one_line_and_replace_nothing(UNUSED void **state)
{
	static const char *const cases[][3] = {
		{ "x.coz", "hello\n", "x.coz: not a causal profile" },
		{ "x.coz", "startup\ttime=1\tversion=2\n", "written by a later rocreg" },
		{ "x.coz", "startup\ttime=1\nexperiment\tselected=f\tspeedup=0,5\tduration=1\n",
		  "line 2: \"speedup\" is missing or not a valid number" },
		{ "x.coz", "experiment\tselected=f\tspeedup=0.5\tdura", "line 1: \"duration\"" },
		{ "x.coz", "startup\ttime=1\nthroughput-point\tname=p\tdelta=1\n",
		  "before any experiment" },
		{ "x.json", "{\"format\":\"rocreg-causal\",\"version\":2}", "a later rocreg" },
		{ "x.json", "{\"format\":\"rocreg-causal\",\"version\":1,\"runs\":[", "truncated" },
		{ "x.json", "{\"format\":\"rocreg-causal\",\"version\":1,\"runs\":[7]}",
		  "\"start\"" },
	};

	write_file("kept.coz", VERSION_1);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		write_file(cases[i][0], cases[i][1]);
		assert_refused(run(REPORT "-o kept.coz %s", cases[i][0]), 1, cases[i][2]);
	}
	assert_string_equal(read_file("kept.coz"), VERSION_1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(nothing_is_lost_between_formats),
		TEST(version_1_of_the_json_stays_readable),
		TEST(report_merges_formats_and_counts_each_run_once),
		TEST(files_of_coz_and_of_editors_are_read),
		TEST(bad_files_get_one_line_and_replace_nothing),
	};

	return RUN_TESTS(tests, argc, argv);
}
