/* The life of tools where there is no SDK. */
#include "shim/scene.h"

#define STARTED "a.so configure 0|a.so initialize|a.so gets hip#0|hip: 0"

static void named_tools_come_first_then_load_order(UNUSED void **state)
{
	for (const char *name = "abcd"; *name; name++)
		place("tool", text("path/%c.so", *name));
	assert_plays("ROCP_TOOL_LIBRARIES=d.so:b.so",
		     "local c.so; local b.so; global a.so;" HIP "register hip; call hip",
		     "d.so configure 0|b.so configure 1|c.so configure 2|a.so configure 3|"
		     "d.so initialize|b.so initialize|c.so initialize|a.so initialize|"
		     "d.so gets hip#0|b.so gets hip#0|c.so gets hip#0|a.so gets hip#0|hip: 0|"
		     "hip is a.so|d.so finalize|b.so finalize|c.so finalize|a.so finalize");
}

static void a_second_tool_may_join_later(UNUSED void **state)
{
	place("tool", "path/a.so");
	place("tool", "path/b.so");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so",
		     HIP "register hip; set ROCP_TOOL_LIBRARIES a.so:b.so; invoke new",
		     STARTED "|b.so configure 1|b.so initialize|b.so gets hip#0|invoke: 0|"
			     "a.so finalize|b.so finalize");
}

static void a_tool_declines_once_and_silently(UNUSED void **state)
{
	place("tool", "path/declines.so");
	assert_plays(FORCE, "global declines.so;" HIP "register hsa; register hip",
		     "declines.so configure 0|hsa: 1|hip: 1");
}

static void a_running_tool_cannot_be_unloaded(UNUSED void **state)
{
	place("tool", "path/a.so");
	assert_plays("", "local a.so;" HIP "register hip; close a.so; call hip",
		     STARTED "|hip is a.so|a.so finalize");
}

static void a_finalised_tool_is_unhooked_and_gets_no_more(UNUSED void **state)
{
	place("tool", "path/a.so");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so",
		     HIP "register hip; quit a.so; quit a.so; call hip; register hsa",
		     STARTED "|a.so finalize|hip is runtime|hsa: 1");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so",
		     "on a.so initialize: quit a.so;" HIP "register hip",
		     "a.so configure 0|a.so initialize|a.so finalize|hip: 1");
}

static void a_tool_outlives_the_runtime_that_it_hooked(UNUSED void **state)
{
	skip_without_dlclose();
	place("tool", "path/a.so");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so",
		     HIP "register hip; heap rccl; close libamdhip64.so.7; loaded libamdhip",
		     STARTED "|a.so gets rccl#0|rccl: 0|loaded: 0|a.so finalize");
}

static void a_reset_table_is_hooked_again(UNUSED void **state)
{
	place("tool", "path/a.so");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so", HIP "register hip; register hip; call hip",
		     STARTED "|a.so gets hip#1|hip: 0|hip is a.so|a.so finalize");
}

static void tools_are_finalised_before_their_own_exit_handlers(UNUSED void **state)
{
	place("tool", "path/a.so");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so",
		     "on a.so initialize: at_exit register hsa;" HIP "register hip",
		     STARTED "|a.so finalize|hsa: 1");
}

static void only_the_process_that_started_a_tool_finalises_it(UNUSED void **state)
{
	place("tool", "path/a.so");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so", HIP "register hip; fork register hsa+exit",
		     STARTED "|a.so gets hsa#0|hsa: 0|a.so finalize");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so", HIP "fork register hip+exit",
		     STARTED "|a.so finalize");
}

static void a_tool_may_exit_from_a_callback(UNUSED void **state)
{
	place("tool", "path/a.so");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so", "on a.so gets hip#0: exit;" HIP "register hip",
		     "a.so configure 0|a.so initialize|a.so gets hip#0|a.so finalize");
}

static void a_tool_that_needs_a_missing_sdk_is_skipped(UNUSED void **state)
{
	struct outcome outcome;

	place("tool-calling-sdk", "path/needy.so");
	place("tool", "path/a.so");
	outcome = play("ROCP_TOOL_LIBRARIES=needy.so:a.so", HIP "register hip");
	assert_prints(outcome, STARTED "|a.so finalize");
	assert_contains(outcome.err, "needy.so is skipped: it needs rocprofiler_create_context");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCENE(named_tools_come_first_then_load_order),
		SCENE(a_second_tool_may_join_later),
		SCENE(a_tool_declines_once_and_silently),
		SCENE(a_running_tool_cannot_be_unloaded),
		SCENE(a_finalised_tool_is_unhooked_and_gets_no_more),
		SCENE(a_tool_outlives_the_runtime_that_it_hooked),
		SCENE(a_reset_table_is_hooked_again),
		SCENE(tools_are_finalised_before_their_own_exit_handlers),
		SCENE(only_the_process_that_started_a_tool_finalises_it),
		SCENE(a_tool_may_exit_from_a_callback),
		SCENE(a_tool_that_needs_a_missing_sdk_is_skipped),
	};

	return RUN_TESTS(tests, argc, argv);
}
