/* Variables that are misspelt, unreadable, inherited, lost, or switch things off. */
#include "doctor/clinic.h"

#define SDK "ROCPROFILER_REGISTER_LIBRARY=$PWD/sdk/librocprofiler-sdk.so.1 "

static void recognises_misspelt_names(UNUSED void **state)
{
	static const char *const cases[][2] = {
		{ "ROCP_TOOL_LIBRARY", "ROCP_TOOL_LIBRARIES" },
		{ "ROCP_TOOLS_LIBRARIES", "ROCP_TOOL_LIBRARIES" },
		{ "ROCP_TOOL_LIBS", "ROCP_TOOL_LIBRARIES" },
		{ "rocp_tool_libraries", "ROCP_TOOL_LIBRARIES" },
		{ "ROCPROFILER_TOOL_LIBRARIES", "ROCP_TOOL_LIBRARIES" },
		{ "RCOP_TOOL_LIBRARIES", "ROCP_TOOL_LIBRARIES" },
		{ "ROCP_REGISTER_LOG_LEVEL", "ROCPROFILER_REGISTER_LOG_LEVEL" },
		{ "ROCPROFILER_REGISTER_FORCELOAD", "ROCPROFILER_REGISTER_FORCE_LOAD" },
		{ "ROCPROFILER_REGISTER_ENABLE", "ROCPROFILER_REGISTER_ENABLED" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_problem(examine(text("%s=1", cases[i][0]), REGISTER_HIP),
			       text("%s is set", cases[i][0]), text("Write %s,", cases[i][1]));
	assert_problem(run("ROCP_TOOL_LIBRARY=1 " DOCTOR "-- sh -c '/bin/true; /bin/true'"),
		       "ROCP_TOOL_LIBRARY is set", "ROCP_TOOL_LIBRARIES");
}

static void accepts_the_other_variables_of_rocm(UNUSED void **state)
{
	assert_healthy(
		examine("ROCM_PATH=/ ROCPROFILER_LOG_LEVEL=info ROCPROF_ATTACH_TOOL_LIBRARY=x "
			"ROCPROFILER_REGISTER_vmodule=x ROCPROFILER_REGISTER_ROOT=/ "
			"ROCPROFILER_SET_ROCPROFILER_REGISTER_LIBRARY=0 ROCP_TOOL_LIB=x "
			"ROCPROFILER_LIBRARY_CTOR=1 ROCPROF_OUTPUT_PATH=/ HSA_TOOLS_LIB=x "
			"ROCPROFILER_REGISTER_DIR=/ ROCR_VISIBLE_DEVICES=0 ROCM_LIBRARIES=x "
			"ROCPROFILER_REGISTER_SECURE= ROCPROFILER_REGISTER_ENABLED=' On '",
			REGISTER_HIP));
}

static void recognises_the_shim_disabled(UNUSED void **state)
{
	struct outcome outcome = examine(TOOL " ROCPROFILER_REGISTER_ENABLED=off", REGISTER_HIP);

	assert_problem(outcome, "the shim is disabled", "Unset ROCPROFILER_REGISTER_ENABLED");
	assert_contains(outcome.out, "Log:   hip is not registered, because");
	assert_problem(examine("", "set ROCPROFILER_REGISTER_ENABLED 0;" REGISTER_HIP), "disabled",
		       "Unset");
	assert_healthy(examine("", REGISTER_HIP ";set ROCPROFILER_REGISTER_ENABLED 0"));
	assert_problem(examine("HSA_TOOLS_DISABLE_REGISTER=1", REGISTER_HIP),
		       "HSA does not register", "Unset HSA_TOOLS_DISABLE_REGISTER");
	assert_problem(examine(TOOL " ROCPROFILER_REGISTER_FORCE_LOAD=0", REGISTER_HIP),
		       "ROCP_TOOL_LIBRARIES is not acted on",
		       "Unset ROCPROFILER_REGISTER_FORCE_LOAD");
	use_amd_shim();
	assert_problem(examine(TOOL " ROCPROFILER_REGISTER_ENABLED=0", REGISTER_HIP), "disabled",
		       "Unset");
}

static void recognises_unreadable_values(UNUSED void **state)
{
	assert_problem(examine("ROCPROFILER_REGISTER_SECURE=maybe", REGISTER_HIP),
		       "\"maybe\" is not understood", "1 or 0");
	assert_problem(examine("ROCPROFILER_REGISTER_LOG_LEVEL=debug", REGISTER_HIP),
		       "\"debug\" is not understood", "trace, info");
	use_amd_shim();
	assert_problem(examine("ROCPROFILER_REGISTER_SECURE=", REGISTER_HIP), "aborts on it",
		       "unset it");
	assert_problem(examine("ROCPROFILER_REGISTER_ENABLED=disabled", REGISTER_HIP),
		       "takes it for true", "1 or 0");
	assert_healthy(examine("ROCPROFILER_REGISTER_LOG_LEVEL= ROCPROFILER_REGISTER_SECURE=00",
			       REGISTER_HIP));
}

static void recognises_inherited_settings(UNUSED void **state)
{
	struct outcome harmless;

	place("sdk", "sdk/librocprofiler-sdk.so.1");
	assert_problem(examine(FORCE, REGISTER_HIP), "FORCE_LOAD is inherited", "Unset it");
	assert_healthy(examine(FORCE " " TOOL, REGISTER_HIP));
	assert_problem(examine("ROCPROFILER_REGISTER_TOOL_ATTACHED=1", REGISTER_HIP),
		       "TOOL_ATTACHED is inherited", "Unset");
	harmless = examine(SDK, REGISTER_HIP);
	assert_healthy(harmless);
	assert_contains(harmless.out, "Note:    ROCPROFILER_REGISTER_LIBRARY is inherited");
	assert_problem(examine(TOOL " ROCPROFILER_REGISTER_LIBRARY=sdl/librocprofiler-sdk.so.1",
			       REGISTER_HIP),
		       "does not exist", "/sdk/librocprofiler-sdk.so.1");
	use_amd_shim();
	assert_problem(examine(SDK, REGISTER_HIP), "LIBRARY is inherited", "Unset it");
	assert_healthy(
		examine(SDK "LD_PRELOAD=./libtool.so:sdk/librocprofiler-sdk.so.1", REGISTER_HIP));
	assert_healthy(examine("", REGISTER_HIP ";set ROCPROFILER_REGISTER_LIBRARY "
						"sdk/librocprofiler-sdk.so.1"));
}

static void recognises_a_setting_that_is_lost_on_the_way(UNUSED void **state)
{
	assert_problem(run(TOOL " " DOCTOR "-- " TRACEABLE PATHS
				"env -u ROCP_TOOL_LIBRARIES " PLAYER "'" REGISTER_HIP
				"' >/dev/null"),
		       "does not reach", "env -i");
}

static void keeps_control_characters_off_the_terminal(UNUSED void **state)
{
	struct outcome outcome = examine("ROCP_X='\033[2J\nProblem: forged'", REGISTER_HIP);

	assert_contains(outcome.out, "ROCP_X=\\x1b[2J\\nProblem");
	assert_lacks(outcome.out, "\033");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		CASE(recognises_misspelt_names),
		CASE(accepts_the_other_variables_of_rocm),
		CASE(recognises_the_shim_disabled),
		CASE(recognises_unreadable_values),
		CASE(recognises_inherited_settings),
		CASE(recognises_a_setting_that_is_lost_on_the_way),
		CASE(keeps_control_characters_off_the_terminal),
	};

	return RUN_TESTS(tests, argc, argv);
}
