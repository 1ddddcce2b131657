/* When the SDK is started, which one, and what it is sent. */
#include "shim/scene.h"

#define SDK "librocprofiler-sdk.so"

static void the_sdk_is_wanted_for_a_named_a_visible_or_a_linking_tool(UNUSED void **state)
{
	static const char *const expected =
		"path gets hip#0|hip: 0|path gets hsa#0|hsa: 0|hip is sdk";
	static const char *const script = HIP "register hip; register hsa; call hip";

	place("sdk", "path/" SDK);
	place("tool", "path/a.so");
	place("tool-linking-sdk", "path/linking.so");
	assert_plays(FORCE, script, expected);
	assert_plays("ROCP_TOOL_LIBRARIES=a.so", script, expected);
	assert_plays("ROCP_TOOL_LIBRARIES=a.so", text("local a.so;%s", script), expected);
	assert_plays("", text("global a.so;%s", script), expected);
	assert_plays("", text("local linking.so;%s", script), expected);
}

static void a_tool_that_the_sdk_would_not_find_runs_without_it(UNUSED void **state)
{
	place("sdk", "path/" SDK);
	place("tool-unlinked", "path/a.so");
	assert_plays("",
		     "local a.so;" HIP "register hip; loaded -sdk;"
		     "set ROCPROFILER_REGISTER_FORCE_LOAD 1; register hsa",
		     "a.so configure 0|a.so initialize|a.so gets hip#0|hip: 0|loaded: 0|"
		     "path gets hip#0|a.so gets hsa#0|path gets hsa#0|hsa: 0|a.so finalize");
}

static void a_tool_that_only_the_shim_can_see_is_shown_to_the_sdk(UNUSED void **state)
{
	if (target_is_musl())
		skip(); /* there, nobody sees into a local scope */
	place("sdk", "path/" SDK);
	place("tool", "path/a.so");
	assert_plays("",
		     "local a.so;" HIP "find rocprofiler_configure; register hip;"
		     "find rocprofiler_configure",
		     "found: 0|path gets hip#0|hip: 0|found: 1");
}

static void what_the_sdk_loads_is_not_run_twice(UNUSED void **state)
{
	place("sdk", "path/" SDK);
	place("tool", "path/a.so");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so",
		     "on path gets hip#0: local a.so;" HIP "register hip; register hsa",
		     "path gets hip#0|hip: 0|path gets hsa#0|hsa: 0");
}

static void a_tool_that_is_too_late_for_the_sdk_runs_on_the_builtin_host(UNUSED void **state)
{
	struct outcome outcome;

	place("sdk", "path/" SDK);
	place("tool", "path/a.so");
	place("tool-linking-sdk", "path/linking.so");
	outcome = play(FORCE " " VERBOSE,
		       HIP "register hip; global a.so; local linking.so; invoke new");
	assert_prints(outcome, "path gets hip#0|hip: 0|a.so configure 0|a.so initialize|"
			       "a.so gets hip#0|invoke: 0|a.so finalize");
	assert_contains(outcome.err, "linking.so came after the SDK had chosen its tools");
}

static void the_first_place_that_has_it_wins(UNUSED void **state)
{
	static const char *const places[] = {
		"own/" SDK,        "shim/" SDK,      "shim/" SDK ".10.2", "shim/" SDK ".9",
		"path/" SDK,       "path/" SDK ".1", "rocm/" SDK,         "rocm/lib/" SDK ".1.4.2",
		"rocm/lib64/" SDK,
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		place("sdk", places[i]);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *log = play(FORCE " " VERBOSE " ROCM_PATH=$PWD/rocm"
					     " ROCPROFILER_REGISTER_LIBRARY=$PWD/own/" SDK,
				       HIP "register hip")
					  .err;

		assert_contains(log, text("/%s (found ", places[i]));
		must_run("rm %s", places[i]);
	}
}

static void a_mapped_sdk_beats_every_setting(UNUSED void **state)
{
	place("sdk", "wheel/librocprofiler-sdk-1a2b.so");
	place("sdk", "own/libhost.so");
	assert_plays("ROCPROFILER_REGISTER_LIBRARY=own/libhost.so",
		     "local wheel/librocprofiler-sdk-1a2b.so;" HIP "register hip; loaded libhost",
		     "wheel gets hip#0|hip: 0|loaded: 0");
}

static void a_file_without_the_entry_point_is_passed_over(UNUSED void **state)
{
	place("runtime", "shim/" SDK);
	place("sdk", "rocm/" SDK);
	assert_plays(FORCE " ROCM_PATH=rocm", HIP "register hip", "rocm gets hip#0|hip: 0");
}

static void an_inherited_path_asks_for_nothing_but_is_used(UNUSED void **state)
{
	place("sdk", "wheel/" SDK ".1");
	place("tool", "path/a.so");
	assert_plays("ROCPROFILER_REGISTER_LIBRARY=wheel/" SDK ".1",
		     HIP "register hsa; loaded -sdk; global a.so; register hip",
		     "hsa: 1|loaded: 0|wheel gets hsa#0|wheel gets hip#0|hip: 0");
}

static void another_host_is_asked_for_by_naming_it(UNUSED void **state)
{
	place("sdk", "own/libhost.so");
	assert_plays("ROCPROFILER_REGISTER_LIBRARY=own/libhost.so", HIP "register hip",
		     "own gets hip#0|hip: 0");
	assert_plays(
		"ROCPROFILER_REGISTER_LIBRARY=own/libhost.so ROCPROFILER_REGISTER_FORCE_LOAD=no",
		HIP "register hip", "hip: 1");
	assert_contains(play("ROCPROFILER_REGISTER_LIBRARY=own/typo.so", HIP "register hip").err,
			"ROCPROFILER_REGISTER_LIBRARY=own/typo.so is not usable: ");
}

static void forcing_with_nothing_to_load_warns_once(UNUSED void **state)
{
	struct outcome outcome = play(FORCE, HIP "register hip; register hsa; invoke all");

	assert_prints(outcome, "hip: 1|hsa: 1|invoke: 0");
	assert_contains(outcome.err, "librocprofiler-sdk");
	assert_int_equal(count_occurrences(outcome.err, "\n"), 1);
}

static void only_invoke_all_sends_a_table_twice(UNUSED void **state)
{
	place("sdk", "path/" SDK);
	assert_plays("",
		     HIP "register hsa; register hip; register rocattach;"
			 "set ROCPROFILER_REGISTER_FORCE_LOAD 1; invoke all; invoke new;"
			 "register roctx; invoke all",
		     "hsa: 1|hip: 1|rocattach: 1|"
		     "path gets rocattach#0|path gets hsa#0|path gets hip#0|invoke: 0|invoke: 0|"
		     "path gets roctx#0|roctx: 0|path gets rocattach#0|path gets hsa#0|"
		     "path gets hip#0|path gets roctx#0|invoke: 0");
}

static void a_refused_table_holds_back_no_other(UNUSED void **state)
{
	place("sdk", "path/" SDK);
	assert_plays("SDK_REFUSES=hsa",
		     HIP "register hsa; register hip; set ROCPROFILER_REGISTER_FORCE_LOAD 1;"
			 "invoke new; register roctx; register hsa; set SDK_REFUSES; invoke new",
		     "hsa: 1|hip: 1|path gets hsa#0|path gets hip#0|invoke: 6|path gets roctx#0|"
		     "roctx: 0|path gets hsa#1|hsa: 6|path gets hsa#1|invoke: 0");
}

static void the_sdks_tools_get_nothing_once_it_finalises_them(UNUSED void **state)
{
	place("sdk", "path/" SDK);
	place("tool", "path/a.so");
	assert_plays(
		"ROCP_TOOL_LIBRARIES=a.so",
		"on path gets hip#0: local a.so, start a.so, at_exit call hip+register hsa;" HIP
		"register hip; call hip",
		"path gets hip#0|a.so initialize|a.so gets hip#0|hip: 0|hip is a.so|hip is sdk|"
		"path gets hsa#0|hsa: 0");
}

static void subscribers_come_before_the_sdk(UNUSED void **state)
{
	place("sdk", "path/" SDK);
	assert_plays(FORCE, HIP "subscribe a; register hip", "a gets hip#0|path gets hip#0|hip: 0");
}

static void a_list_that_would_abort_the_sdk_runs_without_it(UNUSED void **state)
{
	struct outcome outcome;

	place("sdk-like-amd", "path/" SDK);
	place("tool", "path/a.so");
	outcome = play("ROCP_TOOL_LIBRARIES=a.so:/no/such.so", HIP "register hip; loaded -sdk");
	assert_contains(outcome.out, "a.so gets hip#0\nhip: 0\nloaded: 0\n");
	assert_contains(outcome.err, "/no/such.so");

	outcome = play("ROCP_TOOL_LIBRARIES=typo.so:a.so", HIP "register hip; call hip");
	assert_contains(outcome.out, "hip is a.so\n");
	assert_contains(outcome.err, "typo.so");

	assert_contains(play("ROCP_TOOL_LIBRARIES=a.so,a.so", HIP "register hip; call hip").out,
			"hip is a.so\n");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so:", HIP "register hip", "path gets hip#0|hip: 0");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCENE(the_sdk_is_wanted_for_a_named_a_visible_or_a_linking_tool),
		SCENE(a_tool_that_the_sdk_would_not_find_runs_without_it),
		SCENE(a_tool_that_only_the_shim_can_see_is_shown_to_the_sdk),
		SCENE(what_the_sdk_loads_is_not_run_twice),
		SCENE(a_tool_that_is_too_late_for_the_sdk_runs_on_the_builtin_host),
		SCENE(the_first_place_that_has_it_wins),
		SCENE(a_mapped_sdk_beats_every_setting),
		SCENE(a_file_without_the_entry_point_is_passed_over),
		SCENE(an_inherited_path_asks_for_nothing_but_is_used),
		SCENE(another_host_is_asked_for_by_naming_it),
		SCENE(forcing_with_nothing_to_load_warns_once),
		SCENE(only_invoke_all_sends_a_table_twice),
		SCENE(a_refused_table_holds_back_no_other),
		SCENE(the_sdks_tools_get_nothing_once_it_finalises_them),
		SCENE(subscribers_come_before_the_sdk),
		SCENE(a_list_that_would_abort_the_sdk_runs_without_it),
	};

	return RUN_TESTS(tests, argc, argv);
}
