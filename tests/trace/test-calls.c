/* Whatever a traced function's signature and however it ends, the program sees no change. */
#include <stdlib.h>

#include "trace/events.h"

struct route {
	const char *prefix;
	const char *program;
	const char *init, *pair, *call_back;
};

static const struct route routes[] = {
	{ "", "table", "rocshmem_table0_slot0", "rocshmem_table0_slot5", "rocshmem_table0_slot10" },
	{ "", "plain", "hipInit", "hipIntegerPair", "hipCallBack" },
	{ "ROCREG_CLOCK=monotonic", "plain", "hipInit", "hipIntegerPair", "hipCallBack" },
};

#define ROUTES_END (routes + ARRAY_SIZE(routes))

static struct outcome trace_case(const struct route *route, const char *name)
{
	return must_run("%s " TRACE "\"$FIXTURES/trace-call-%s\" %s", route->prefix, route->program,
			name);
}

static void arguments_results_and_errno_pass_unchanged(UNUSED void **state)
{
	for (const struct route *route = routes; route < ROUTES_END; route++)
		assert_int_equal(summary_count(trace_case(route, "values").err, route->pair), 4000);
}

/* Under causal, every call takes the path that may use the vector registers. */
static void they_pass_the_slow_path_too(UNUSED void **state)
{
	must_run(ROCREG
		 "causal -e -s 0 --function 'hip*' -o p.coz \"$FIXTURES/trace-call-plain\" values");
	assert_contains(read_file("p.coz"), "selected=hip");
}

static void nested_calls_nest(UNUSED void **state)
{
	for (const struct route *route = routes; route < ROUTES_END; route++) {
		trace_case(route, "nesting");
		assert_int_equal(events_count(events_load("trace.json"), 'X', route->call_back),
				 10000);
	}
}

static void calls_nested_past_the_limit_still_work(UNUSED void **state)
{
	struct outcome outcome =
		run(TRACE "sh -c '\"$FIXTURES/trace-call-plain\" too-deep && echo ok'");

	assert_string_equal(outcome.out, "ok\n");
	assert_int_equal(summary_count(outcome.err, "hipCallBack"), 16384);
	assert_contains(outcome.err, "too many were nested");
	assert_int_equal(outcome.status, 1);
}

static void exceptions_pass_through(UNUSED void **state)
{
	for (const struct route *route = routes; route < ROUTES_END; route++) {
		struct outcome outcome = trace_case(route, "exceptions");

		assert_int_equal(summary_count(outcome.err, route->call_back), 20000);
		assert_int_equal(summary_count(outcome.err, route->init), 10000);
	}

	skip_if_sanitized(); /* parsing that much is slow there */
	struct events events = events_load("trace.json");
	for (const struct event *event = events.all; event < events.all + events.count; event++) {
		if (event->phase == 'X')
			assert_int_equal(event->returned, streq(event->name, "hipInit"));
	}
}

static void longjmp_passes_through(UNUSED void **state)
{
	for (const struct route *route = routes; route < ROUTES_END; route++) {
		struct outcome outcome = trace_case(route, "jumps");

		assert_int_equal(summary_count(outcome.err, route->call_back), 40001);
		assert_int_equal(summary_count(outcome.err, route->init), 1);
		assert_string_equal(must_run("grep -c '\"returned\":false' trace.json").out,
				    "40000\n");
	}
}

static void coroutines_suspend_and_resume_calls(UNUSED void **state)
{
	skip_if_sanitized();
	for (const struct route *route = routes; route < ROUTES_END; route++) {
		trace_case(route, "suspension");

		struct events events = events_load("trace.json");
		assert_int_equal(events_count(events, 'X', route->call_back), 2);
		assert_int_equal(events_count(events, 'X', route->init), 2);
	}
}

static void cancellation_runs_destructors(UNUSED void **state)
{
	for (const struct route *route = routes; route < ROUTES_END; route++) {
		trace_case(route, "cancellation");
		assert_false(
			events_only(events_load("trace.json"), 'X', route->call_back)->returned);
	}
}

static void backtraces_reach_the_outermost_frame(UNUSED void **state)
{
	for (const struct route *route = routes; route < ROUTES_END; route++)
		assert_int_equal(
			summary_count(trace_case(route, "backtraces").err, route->call_back), 1);
}

static void calls_from_signal_handlers_are_counted(UNUSED void **state)
{
	for (const struct route *route = routes; route < ROUTES_END; route++) {
		struct outcome outcome = trace_case(route, "handlers");
		char *rest;

		assert_int_equal(summary_count(outcome.err, route->init),
				 strtol(outcome.out, &rest, 10));
		assert_int_equal(summary_count(outcome.err, route->pair), strtol(rest, NULL, 10));
	}
}

static void tracing_goes_on_after_handlers_that_longjmp(UNUSED void **state)
{
	skip_if_sanitized();
	for (const struct route *route = routes; route < ROUTES_END; route++)
		assert_int_equal(summary_count(trace_case(route, "timeouts").err, route->pair), 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(arguments_results_and_errno_pass_unchanged),
		TEST(they_pass_the_slow_path_too),
		TEST(nested_calls_nest),
		TEST(calls_nested_past_the_limit_still_work),
		TEST(exceptions_pass_through),
		TEST(longjmp_passes_through),
		TEST(coroutines_suspend_and_resume_calls),
		TEST(cancellation_runs_destructors),
		TEST(backtraces_reach_the_outermost_frame),
		TEST(calls_from_signal_handlers_are_counted),
		TEST(tracing_goes_on_after_handlers_that_longjmp),
	};

	return RUN_TESTS(tests, argc, argv);
}
