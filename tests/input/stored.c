/* Files that earlier releases wrote still open whole. Each archive holds one of every format. */
#include "trace/events.h"

static const char *summary_of(const char *file)
{
	return must_run(REPORT "--all %s", file).err;
}

static void those_of_0_7_0(UNUSED void **state)
{
	static const char *const traces[] = { "records", "trace.json" };
	static const char *const profiles[] = { "stacks.folded", "flame.html" };
	static const char *const runs[] = { "runs.coz", "runs.json", "runs.html" };

	must_run("tar xzf \"$SOURCE/tests/input/stored-0.7.0.tar.gz\"");
	for (size_t i = 0; i < ARRAY_SIZE(traces); i++) {
		assert_int_equal(summary_count(summary_of(traces[i]), "hipMalloc"), 300);
		assert_int_equal(summary_count(summary_of(traces[i]), "hipFree"), 2);
		assert_contains(summary_of(traces[i]), "359 us  outer\n");
	}
	for (size_t i = 0; i < ARRAY_SIZE(profiles); i++) {
		must_run(REPORT "-o out.folded %s", profiles[i]);
		assert_string_equal(read_file("out.folded"), "app;main;solve 1200\nio;read 7\n");
	}
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		assert_contains(summary_of(runs[i]),
				"Time per \"step\": 100 ns, from 2 experiments");
		assert_contains(summary_of(runs[i]), " 30.0% ");
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(those_of_0_7_0),
	};

	return RUN_TESTS(tests, argc, argv);
}
