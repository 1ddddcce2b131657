/* Each side of the limits on files in docs/limits.md, and inputs that are large but within them. */
#include "input/samples.h"

#define LARGE 500000

static const char *nested(int depth)
{
	g_autofree char *opening = g_strnfill(depth, '['), *closing = g_strnfill(depth, ']');

	return text("%s%s", opening, closing);
}

static struct outcome report_nested(int depth)
{
	return run("sed 's/\"ts\":2/\"args\":%s,&/' trace.json > deep.json; " REPORT "deep.json",
		   nested(depth));
}

static void json_nests_64_deep(UNUSED void **state)
{
	samples_write();
	assert_int_equal(report_nested(64).status, 0);
	assert_refused(report_nested(65), 1, "has values that are nested over 64 deep, at byte");
	assert_refused(run("sed 's/\"runs\"/\"more\":%s,&/' runs.json > deep.json; " REPORT
			   "deep.json",
			   nested(50000)),
		       1, "nested over 64 deep");
}

static void a_trace_spans_285_years(UNUSED void **state)
{
	samples_write();
	/* From a machine whose clock was never set. */
	must_run("sed 's/\"1798883731762661751\"/\"0\"/' trace.json > 1970.json; " REPORT
		 "-o all.json 1970.json trace.json && " REPORT "-o again.json all.json");
	assert_contains(read_file("again.json"), "\"ts\":1798883731762664.620,");

	must_run("sed s/2.869/9e15/ trace.json > last.json; " REPORT "last.json");
	assert_refused(run(REPORT "last.json 1970.json"), 1, "has an event over 285 years after");
	assert_refused(run("sed s/2.869/9.1e15/ trace.json > late.json; " REPORT "late.json"), 1,
		       "has a number over 9e15");
}

static void a_stack_counts_to_9e15(UNUSED void **state)
{
	must_run("echo 'a;b 9000000000000000' > full.folded; " REPORT
		 "-o full.html full.folded && " REPORT "-o back.folded full.html");
	assert_string_equal(read_file("back.folded"), read_file("full.folded"));
	assert_refused(
		run("echo 'a;b 1000' | cat full.folded - > over.folded; " REPORT "over.folded"), 1,
		"line 2: the count of its stack is over 9e15");
}

static void ranks_that_share_a_pid_all_stay_apart(UNUSED void **state)
{
	g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);

	samples_write();
	must_run("sed 's/\"pid\":7/\"pid\":20000007/' trace.json > 1.json;"
		 "tee $(seq -f %%g.json 2 500) < trace.json > 0.json;" REPORT
		 "-o all.json $(seq -f %%g.json 0 500)");

	struct events events = events_load("all.json");
	for (size_t i = 0; i < events.count; i++)
		g_hash_table_add(pids, GINT_TO_POINTER(events.all[i].pid));
	assert_int_equal(g_hash_table_size(pids), 501);
}

/* g_intern_string() would need 550 MB. */
static void memory_follows_the_number_of_names(UNUSED void **state)
{
	skip_if_sanitized();
	must_run("seq -f 'app;f%%g 1' %d > names.folded; ulimit -d 200000; " REPORT
		 "-o out.folded names.folded && sort names.folded | cmp - out.folded",
		 LARGE);
}

static void a_recursion_of_any_depth_counts_once(UNUSED void **state)
{
	struct outcome outcome = must_run(
		"{ printf 'app;main'; yes ';f;g' | head -n %d | tr -d '\\n'; echo ' 3';"
		"  echo 'app;main;f 1'; echo 'app;h;g;h 4'; } > deep.folded;" REPORT "deep.folded",
		LARGE);

	assert_contains(outcome.err, "50.0%  50.0%        4  h\n"
				     "37.5%  87.5%        3  g\n"
				     "12.5%  50.0%        1  f\n");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(json_nests_64_deep),
		TEST(a_trace_spans_285_years),
		TEST(a_stack_counts_to_9e15),
		TEST(ranks_that_share_a_pid_all_stay_apart),
		TEST(memory_follows_the_number_of_names),
		TEST(a_recursion_of_any_depth_counts_once),
	};

	return RUN_TESTS(tests, argc, argv);
}
