/* Which objects count as tools, and how named ones are found. */
#include "shim/scene.h"

#define LIFE_OF_A "a.so configure 0|a.so initialize|a.so gets hip#0|hip: 0|a.so finalize"
#define LIFE_OF_A_AND_B                                                                      \
	"a.so configure 0|b.so configure 1|a.so initialize|b.so initialize|a.so gets hip#0|" \
	"b.so gets hip#0|hip: 0|a.so finalize|b.so finalize"

static void tools_are_found_in_any_scope(UNUSED void **state)
{
	place("tool", "path/a.so");
	assert_plays("", "local a.so;" HIP "register hip", LIFE_OF_A);
	assert_plays("", "global a.so;" HIP "register hip", LIFE_OF_A);
	assert_plays("", "local a.so; remove path/a.so; cd /;" HIP "register hip", LIFE_OF_A);
}

static void a_preloaded_tool_is_found(UNUSED void **state)
{
	if (target_is_emulated())
		skip();
	place("tool", "path/a.so");
	assert_plays("LD_PRELOAD=a.so", HIP "register hip", LIFE_OF_A);
}

static void the_program_may_be_the_tool(UNUSED void **state)
{
	assert_contains(launch("", "player-tool", "'" HIP "register hip; call hip'").out,
			"hip: 0\nhip is shim-player-tool\nshim-player-tool finalize\n");
}

static void old_symbol_tables_are_read_too(UNUSED void **state)
{
	place("tool-sysv", "path/a.so");
	assert_plays("", "local a.so;" HIP "register hip", LIFE_OF_A);
}

static void a_tool_need_not_link_the_shim(UNUSED void **state)
{
	place("tool-unlinked", "path/a.so");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so", HIP "register hip", LIFE_OF_A);
}

static void a_runtime_in_another_namespace_gets_its_tool(UNUSED void **state)
{
	skip_if_sanitized();
	if (target_is_musl())
		skip();
	place("silent-tool", "path/a.so");
	assert_plays("ROCP_TOOL_LIBRARIES=a.so", "isolate libamdhip64.so.7; register hip; call hip",
		     "hip: 0|hip is tool");
}

static void a_late_tool_gets_the_earlier_tables(UNUSED void **state)
{
	place("tool", "path/a.so");
	assert_plays("", HIP "register hsa; register hip; local a.so; register roctx; call hsa",
		     "hsa: 1|hip: 1|a.so configure 0|a.so initialize|a.so gets hsa#0|"
		     "a.so gets hip#0|a.so gets roctx#0|roctx: 0|hsa is a.so|a.so finalize");
}

static void a_tool_that_takes_an_unloaded_librarys_place_is_found(UNUSED void **state)
{
	place("tool", "path/a.so");
	place("runtime", "path/libother.so");
	assert_plays("",
		     HIP
		     "local libother.so; invoke all; close libother.so; local a.so; register hip",
		     "invoke: 0|" LIFE_OF_A);
}

static void lists_are_read_as_people_write_them(UNUSED void **state)
{
	static const char *const lists[] = {
		"a.so:b.so",
		"::a.so::b.so:",
		"a.so,b.so",
		"'a.so b.so'",
		"' a.so , b.so, '",
		"'\"a.so:b.so\"'",
		"'\"a.so\":\"b.so\"'",
		"\"$(printf 'a.so:b.so\\r')\"",
		"a.so:path/a.so:$PWD/path/../path/a.so:b.so:a.so",
		"'x y/a.so:p,q/b.so'",
		"'x y/a.so,größe/b.so'",
	};

	place("tool", "path/a.so");
	place("tool", "path/b.so");
	place("tool", "x y/a.so");
	place("tool", "p,q/b.so");
	place("tool", "größe/b.so");
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		assert_plays(text("ROCP_TOOL_LIBRARIES=%s", lists[i]), HIP "register hip",
			     LIFE_OF_A_AND_B);
}

static void each_bad_item_is_named_once_and_the_rest_run(UNUSED void **state)
{
	struct outcome outcome;

	place("tool", "path/a.so");
	place("runtime", "path/plain.so");
	must_run("echo text > path/broken.so");
	outcome = play("ROCP_TOOL_LIBRARIES='typo.so:/no such/b.so:plain.so:broken.so:a.so'",
		       HIP "register hip; invoke all; loaded typo");
	assert_contains(outcome.out, "a.so gets hip#0\nhip: 0\n");
	assert_contains(outcome.err, "tool typo.so is skipped: ");
	assert_contains(outcome.err, "tool /no such/b.so is skipped: ");
	assert_contains(outcome.err,
			"plain.so is skipped: it does not export rocprofiler_configure");
	assert_contains(outcome.err, "tool broken.so is skipped: ");
	assert_int_equal(count_occurrences(outcome.err, "No such file"), 2);
	assert_int_equal(count_occurrences(outcome.err, "\n"), 4);
}

static void named_tools_are_found_beside_the_shim_and_under_rocm_path(UNUSED void **state)
{
	place("tool", "rocm/lib64/a.so");
	place("tool", "shim/b.so.3");
	assert_contains(
		play("ROCM_PATH=/nowhere:rocm ROCP_TOOL_LIBRARIES=a.so:b.so", HIP "register hip")
			.out,
		"a.so configure 0\nb.so.3 configure 1\n");
}

static void an_ignored_tool_is_no_tool_until_that_changes(UNUSED void **state)
{
	place("tool", "real/libtorch_cpu.so.2");
	place("sdk", "rocm/librocprofiler-sdk.so");
	must_run("ln -s ../real/libtorch_cpu.so.2 path/a.so");
	assert_plays("ROCM_PATH=rocm ROCPROFILER_REGISTER_IGNORE='other:libtorch_*'",
		     "global a.so;" HIP "register hip; loaded -sdk", "hip: 1|loaded: 0");
	assert_plays("ROCM_PATH=rocm ROCPROFILER_REGISTER_IGNORE=a.so ROCP_TOOL_LIBRARIES=a.so",
		     HIP "register hip; loaded -sdk", "hip: 1|loaded: 0");
	assert_plays("ROCPROFILER_REGISTER_IGNORE='?.so'",
		     "global a.so;" HIP "register hip; set ROCPROFILER_REGISTER_IGNORE; invoke new",
		     "hip: 1|a.so configure 0|a.so initialize|a.so gets hip#0|invoke: 0|"
		     "a.so finalize");
}

static void an_ignored_tool_may_be_unloaded(UNUSED void **state)
{
	skip_without_dlclose();
	place("tool", "path/a.so");
	assert_plays("ROCPROFILER_REGISTER_IGNORE=a.so",
		     "local a.so;" HIP "register hip; close a.so; loaded /a.so;"
		     "set ROCPROFILER_REGISTER_IGNORE; register hsa",
		     "hip: 1|loaded: 0|hsa: 1");
}

static void an_ignored_tool_hides_no_other(UNUSED void **state)
{
	place("tool", "path/a.so");
	place("tool", "path/framework.so");
	assert_plays("ROCPROFILER_REGISTER_IGNORE='frame*'",
		     "global framework.so; global a.so;" HIP "register hip", LIFE_OF_A);
}

static void force_load_off_cancels_the_list_but_not_a_loaded_tool(UNUSED void **state)
{
	place("tool", "path/a.so");
	place("tool", "path/b.so");
	assert_plays("ROCPROFILER_REGISTER_FORCE_LOAD=0 ROCP_TOOL_LIBRARIES=b.so",
		     "global a.so;" HIP "register hip", LIFE_OF_A);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCENE(tools_are_found_in_any_scope),
		SCENE(a_preloaded_tool_is_found),
		SCENE(the_program_may_be_the_tool),
		SCENE(old_symbol_tables_are_read_too),
		SCENE(a_tool_need_not_link_the_shim),
		SCENE(a_runtime_in_another_namespace_gets_its_tool),
		SCENE(a_late_tool_gets_the_earlier_tables),
		SCENE(a_tool_that_takes_an_unloaded_librarys_place_is_found),
		SCENE(lists_are_read_as_people_write_them),
		SCENE(each_bad_item_is_named_once_and_the_rest_run),
		SCENE(named_tools_are_found_beside_the_shim_and_under_rocm_path),
		SCENE(an_ignored_tool_is_no_tool_until_that_changes),
		SCENE(an_ignored_tool_may_be_unloaded),
		SCENE(an_ignored_tool_hides_no_other),
		SCENE(force_load_off_cancels_the_list_but_not_a_loaded_tool),
	};

	return RUN_TESTS(tests, argc, argv);
}
