/* Each way in which a tool, or the SDK, fails in a running program. */
#include "doctor/clinic.h"

#define LIST "ROCP_TOOL_LIBRARIES="

static struct outcome examine_named(const char *list)
{
	return examine(text(LIST "%s", list), REGISTER_HIP);
}

static void place_sdk(const char *version)
{
	place("sdk-like-amd", text("path/librocprofiler-sdk.so.%s", version));
	must_run("ln -sf librocprofiler-sdk.so.%s path/librocprofiler-sdk.so", version);
}

static void tells_how_each_tool_was_found(UNUSED void **state)
{
	struct outcome outcome;

	place("silent-tool", "path/libnamed.so.1");
	place("silent-tool", "libpreloaded.so");
	outcome = examine_program(LIST "libnamed.so LD_PRELOAD=./libpreloaded.so", "",
				  "player-tool", "local ./libtool.so;" REGISTER_HIP);
	assert_healthy(outcome);
	assert_contains(outcome.out, "/libnamed.so.1: named in ROCP_TOOL_LIBRARIES; started");
	assert_contains(outcome.out, "/libpreloaded.so: named in LD_PRELOAD; started");
	assert_contains(outcome.out, "/libtool.so: among the loaded libraries; started");
	assert_contains(outcome.out, "/shim-player-tool: the program itself; started");
	assert_contains(examine("", REGISTER_HIP ";subscribe a").out, "subscribed to the tables");
}

static void is_not_misled_by_a_change_of_folder(UNUSED void **state)
{
	assert_healthy(examine(LIST "./libtool.so", REGISTER_HIP ";cd /"));
	assert_healthy(examine(LIST "./libtool.so", REGISTER_HIP ";remove libtool.so"));
}

static void recognises_a_lost_entry_point(UNUSED void **state)
{
	place("hidden-tool", "libhidden.so");
	place("mangled-tool", "libmangled.so");
	assert_problem(examine_named("./libhidden.so"), "but hidden", "visibility(\"default\")");
	assert_problem(examine("", "global ./libhidden.so;" REGISTER_HIP), "but hidden",
		       "visibility");
	assert_problem(examine_named("./libmangled.so"), "C++ name _Z21", "extern \"C\"");
	assert_problem(examine("LD_PRELOAD=./libmangled.so", REGISTER_HIP), "C++ name", "extern");
	assert_problem(examine_program("", "", "player-unexported", REGISTER_HIP),
		       "does not export it", "-rdynamic");
	must_run("strip libhidden.so");
	assert_problem(examine_named("./libhidden.so"), "does not export rocprofiler_configure",
		       "default visibility");
}

static void recognises_a_file_that_cannot_load(UNUSED void **state)
{
	place("needy-tool", "libneedy.so");
	place_foreign("silent-tool", "libforeign.so");
	must_run("echo text >libtext.so");
	assert_problem(examine_named("./libneedy.so"), "needs libdoctor-needed.so",
		       "LD_LIBRARY_PATH");
	assert_problem(examine_named("./libforeign.so"), "built for IBM Z", "build of it for");
	assert_problem(examine("LD_PRELOAD=./libforeign.so", REGISTER_HIP), "IBM Z", "build of it");
	assert_problem(examine_named("./libtext.so"), "not an ELF file", "shared library");
	assert_problem(examine_named("$PWD/path"), "a folder", "shared library");
	assert_problem(examine_named("$FIXTURES/deny"), "is a program", "-shared");
	assert_contains(examine_named("./libneedy.so").out,
			"  Log:   tool ./libneedy.so is skipped: ");
}

static void mends_a_misspelt_path(UNUSED void **state)
{
	place("silent-tool", "tools/libtracer.so");
	assert_problem(examine_named("$PWD/tools/libtarcer.so"), "does not exist",
		       "/tools/libtracer.so");
	assert_problem(examine_named("tolls/libtracer.so"), "does not exist",
		       "/tools/libtracer.so");
	assert_problem(examine_named("libtool.so"), "not on the library path", "/libtool.so");
	assert_problem(examine_named("'~/libtool.so'"), "does not exist", "$HOME");
	assert_problem(examine_named("/nowhere/at/all.so"), "does not exist", "full path");
	assert_problem(examine("LD_PRELOAD=./libtoll.so", REGISTER_HIP), "named in LD_PRELOAD",
		       "/libtool.so");
}

static void recognises_a_dormant_tool(UNUSED void **state)
{
	const char *script = "global ./libtorch_cpu.so;" REGISTER_HIP;

	place("silent-tool", "libtorch_cpu.so");
	place("tool", "libframework-declines.so");
	assert_problem(examine("", "global ./libframework-declines.so;" REGISTER_HIP),
		       "dormant tool", "ROCPROFILER_REGISTER_IGNORE=libframework-declines.so");
	place_sdk("1.0.0");
	assert_problem(examine("", script), "libtorch_cpu.so carries a dormant tool",
		       "ROCPROFILER_REGISTER_IGNORE=libtorch_cpu.so");
	assert_contains(examine("", script).out,
			"the SDK; profiling was set off by libtorch_cpu.so");
	assert_healthy(examine("ROCPROFILER_REGISTER_IGNORE=libtorch_cpu.so", script));
	assert_healthy(examine(LIST "./libtool.so", script));
	use_amd_shim();
	place("loud-tool", "libtorch_cpu.so");
	assert_problem(examine("", script), "dormant tool", "rocreg run");
}

static void recognises_a_tool_that_does_not_run(UNUSED void **state)
{
	place("tool", "libdeclines.so");
	place("tool-calling-sdk", "libcalling.so");
	assert_problem(examine_named("./libdeclines.so"), "libdeclines.so declined",
		       "returned null");
	assert_problem(examine_named("./libcalling.so"), "needs rocprofiler_create_context",
		       "Install librocprofiler-sdk");
	assert_problem(examine_named("./libtool.so ROCPROFILER_REGISTER_IGNORE='libt*'"),
		       "is ignored", "ROCPROFILER_REGISTER_IGNORE");
}

static void recognises_a_tool_that_came_too_late(UNUSED void **state)
{
	assert_problem(examine("", REGISTER_HIP ";local ./libtool.so"),
		       "loaded after the last runtime", "before the program's first ROCm call");
	assert_problem(examine("", REGISTER_HIP ";set ROCP_TOOL_LIBRARIES ./libtool.so"),
		       "was set after the last runtime", "before the program starts");
	assert_healthy(examine("", "set ROCP_TOOL_LIBRARIES ./libtool.so;" REGISTER_HIP));
	assert_healthy(examine("", REGISTER_HIP ";local ./libtool.so;register rccl"));
}

static void recognises_two_sdks(UNUSED void **state)
{
	place_sdk("1.0.0");
	place("sdk", "wheel/librocprofiler-sdk.so");
	assert_problem(
		examine(LIST "./libtool.so", REGISTER_HIP ";local wheel/librocprofiler-sdk.so"),
		"two SDKs", "Keep one");
}

static void knows_how_the_sdk_splits_the_list(UNUSED void **state)
{
	place("silent-tool", "libother.so");
	place("tool-calling-sdk", "libcalling.so");
	assert_healthy(examine_named("./libtool.so,./libother.so"));
	place_sdk("1.1.0");
	assert_problem(examine_named("./libtool.so,./libcalling.so"), "at colons only",
		       "=./libtool.so:./libcalling.so:");
	assert_problem(examine_named("./libcalling.so:./absent.so:"), "does not exist",
		       "full path");
	use_amd_shim();
	place("loud-tool", "libother.so");
	assert_problem(examine_named("'./libtool.so ./libother.so'"), "at colons only",
		       "=./libtool.so:./libother.so:");
}

static void knows_which_sdk_loses_the_last_item(UNUSED void **state)
{
	place("silent-tool", "libother.so");
	place("tool-linking-sdk", "liblinking.so");
	place_sdk("1.0.0");
	assert_problem(examine_named("./libtool.so:./libother.so"), "loses the last item",
		       "=./libtool.so:./libother.so:");
	assert_healthy(examine_named("./libtool.so:./libother.so:"));
	assert_healthy(examine_named("./libtool.so"));
	assert_healthy(examine_named("./libtool.so:./liblinking.so"));
	place_sdk("1.1.0");
	assert_healthy(examine_named("./libtool.so:./libother.so"));
	place_sdk("1.0.0");
	use_amd_shim();
	place("loud-tool", "libother.so");
	assert_problem(examine_named("./libtool.so:./libother.so"), "loses the last item", "colon");
}

static void recognises_a_refused_table(UNUSED void **state)
{
	assert_healthy(examine("", REGISTER_HIP ";register hip_tools"));
	assert_problem(examine("", HIP "register mine"), "mine is refused",
		       "List it in ROCPROFILER_REGISTER_EXTRA_APIS");
	assert_problem(examine("ROCPROFILER_REGISTER_SECURE=1", HIP "register rccl"), "secure mode",
		       "Unset ROCPROFILER_REGISTER_SECURE");
	place_sdk("1.0.0");
	assert_problem(examine_named("./libtool.so SDK_REFUSES=hip"), "refused by the SDK",
		       "as new");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		CASE(tells_how_each_tool_was_found),
		CASE(is_not_misled_by_a_change_of_folder),
		CASE(recognises_a_lost_entry_point),
		CASE(recognises_a_file_that_cannot_load),
		CASE(mends_a_misspelt_path),
		CASE(recognises_a_dormant_tool),
		CASE(recognises_a_tool_that_does_not_run),
		CASE(recognises_a_tool_that_came_too_late),
		CASE(recognises_two_sdks),
		CASE(knows_how_the_sdk_splits_the_list),
		CASE(knows_which_sdk_loses_the_last_item),
		CASE(recognises_a_refused_table),
	};

	return RUN_TESTS(tests, argc, argv);
}
