/* What is stored, under which handle, and for how long. */
#include "shim/scene.h"

#define SECURE "ROCPROFILER_REGISTER_SECURE=1"

static void tables_are_kept_untouched_without_a_tool(UNUSED void **state)
{
	place("sdk", "path/librocprofiler-sdk.so");
	assert_plays("", HIP "register hsa; register hip; call hip; list; invoke all; loaded -sdk",
		     "hsa: 1|hip: 1|hip is runtime|list: hsa hip|invoke: 0|loaded: 0");
}

static void handles_follow_amds_numbering(UNUSED void **state)
{
	assert_plays("ROCPROFILER_REGISTER_EXTRA_APIS='new, newer'",
		     HIP "handle hsa; handle hip; handle hip; handle roctx; handle hip_compiler;"
			 "handle rccl; handle rocdecode; handle rocjpeg; handle rocattach;"
			 "handle hipFile; handle rocshmem; handle newer; handle new; register news",
		     "0|8|9|16|24|32|40|48|56|64|72|80|88|news: 4");
}

static void bad_arguments_get_codes_and_instances_have_no_limit(UNUSED void **state)
{
	assert_prints(
		launch("", "arguments", ""),
		"rocprofiler_register_unknown_error|Success|"
		"rocprofiler-register found no tools|rocprofiler-register deadlocked|"
		"Library passed an invalid number of API tables|"
		"Library's API is not supported|Invalid API address (secure mode enabled)|"
		"Unspecified rocprofiler-register error|"
		"Too many instances of the same library API were registered|"
		"rocprofiler-register API function was provided an invalid argument|"
		"rocprofiler-register attach was invoked, but the attachment library was never loaded.|"
		"rocprofiler_register_unknown_error");
}

static void a_table_registered_again_replaces_itself(UNUSED void **state)
{
	assert_plays("", HIP "register hsa; register hip; register hsa; register hsa; subscribe a",
		     "hsa: 1|hip: 1|hsa: 1|hsa: 1|a gets hip#0|a gets hsa#2");
}

static void tables_end_with_their_library(UNUSED void **state)
{
	static const char *const after_unload[] = {
		"list",
		"local libsuccessor.so; list",
		"local librccl.so.1; list",
	};

	skip_without_dlclose();
	place("runtime", "path/librccl.so.1");
	place("runtime", "path/libsuccessor.so");
	for (size_t i = 0; i < ARRAY_SIZE(after_unload); i++)
		assert_plays("",
			     text(HIP "register hip; use librccl.so.1; register rccl;"
				      "close librccl.so.1; %s; subscribe a",
				  after_unload[i]),
			     "hip: 1|rccl: 1|list: hip|a gets hip#0");
}

static void a_freed_table_ends_with_its_reloaded_library(UNUSED void **state)
{
	skip_without_dlclose();
	if (target_is_emulated())
		skip(); /* qemu lacks process_vm_readv */
	place("runtime", "path/librccl.so.1");
	assert_plays("",
		     "use librccl.so.1; heap rccl; close librccl.so.1; local librccl.so.1; list",
		     "rccl: 1|list:");
}

static void other_libraries_may_come_and_go(UNUSED void **state)
{
	place("sdk", "path/libother.so");
	assert_plays("", HIP "register hip; heap rccl; local libother.so; close libother.so; list",
		     "hip: 1|rccl: 1|list: hip rccl");
}

static void memory_grows_with_live_tables_only(UNUSED void **state)
{
	skip_if_sanitized();
	skip_without_dlclose();
	if (target_is_emulated())
		skip();
	assert_prints(launch("", "memory", "cycle libamdhip64.so.7"), "flat");
}

static void four_thousand_runtimes_keep_their_order(UNUSED void **state)
{
	const int count = target_is_emulated() ? 200 : 4000;

	skip_if_sanitized();
	skip_without_dlclose();
	copy_numbered("path/libamdhip64.so.7", "%g.so", count);
	assert_prints(launch("", "crowd", text("%d", count)), text("%d", count / 2));
}

static void subscribers_get_each_table_once_in_order(UNUSED void **state)
{
	assert_plays("",
		     HIP "subscribe a; register hip; subscribe b; subscribe a; register hsa;"
			 "unsubscribe a; unsubscribe a; register roctx; invoke all",
		     "a gets hip#0|hip: 1|b gets hip#0|a gets hsa#0|b gets hsa#0|hsa: 1|"
		     "unsubscribe: 0|unsubscribe: 8|b gets roctx#0|roctx: 1|invoke: 0");
}

static void callbacks_may_subscribe_and_unsubscribe(UNUSED void **state)
{
	assert_plays("",
		     HIP "register hip; register hsa;"
			 "on a gets hip#0: subscribe b, unsubscribe a, list; subscribe a",
		     "hip: 1|hsa: 1|a gets hip#0|unsubscribe: 0|list: hip hsa|b gets hip#0|"
		     "b gets hsa#0");
}

static void hooks_stack_and_come_off_in_any_order(UNUSED void **state)
{
	assert_prints(launch("", "hooks", ""), "ok");
}

static void two_copies_are_one_registry(UNUSED void **state)
{
	must_run("mkdir wheel && cp shim/* wheel/librocprofiler-register-1a2b.so");
	assert_plays("",
		     HIP "register hip; shim wheel/librocprofiler-register-1a2b.so; list;"
			 "subscribe a; register hsa; loaded librocprofiler-register",
		     "hip: 1|list: hip|a gets hip#0|a gets hsa#0|hsa: 1|loaded: 2");
}

static void secure_mode_judges_the_real_file(UNUSED void **state)
{
	static const struct {
		const char *api;
		const char *file;
		int status;
	} cases[] = {
		{ "hsa", "libhsa-runtime64.so.1", 1 },
		{ "hsa", "libhsa-runtime64.so.1.18.0", 1 },
		{ "hip", "libamdhip64.so.7.17.26392-0000000", 1 },
		{ "hip_compiler", "libamdhip64.so.10", 1 },
		{ "roctx", "librocprofiler-sdk-roctx.so.1", 1 },
		{ "roctx", "libroctx64.so.4", 1 },
		{ "rccl", "librccl.so.1", 1 },
		{ "hipFile", "libhipfile.so.0", 1 },
		{ "next", "libnext.so.2", 1 },
		{ "next", "libother.so.2", 5 },
		{ "hip", "libamdhip64.so.5", 5 },
		{ "hip", "libamdhip64.so.7x", 5 },
		{ "hip", "librccl.so.1", 5 },
		{ "hip", "libamdhip64.so.7/libstranger.so", 5 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		place("runtime", text("real/%s", cases[i].file));
		must_run("ln -sf '../real/%s' path/libamdhip64.so.7", cases[i].file);
		assert_plays(SECURE " ROCPROFILER_REGISTER_EXTRA_APIS=next",
			     text(HIP "register %s", cases[i].api),
			     text("%s: %d", cases[i].api, cases[i].status));
	}
}

static void secure_mode_accepts_a_deleted_file_and_a_long_path(UNUSED void **state)
{
	const char *path = text("%0250d/%0250d/%0250d/libamdhip64.so.7", 1, 2, 3);

	place("runtime", path);
	assert_plays(SECURE, text("use %s; remove %s; register hip", path, path), "hip: 1");
	assert_plays(SECURE, HIP "remove path/libamdhip64.so.7; register hip", "hip: 1");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCENE(tables_are_kept_untouched_without_a_tool),
		SCENE(handles_follow_amds_numbering),
		SCENE(bad_arguments_get_codes_and_instances_have_no_limit),
		SCENE(a_table_registered_again_replaces_itself),
		SCENE(tables_end_with_their_library),
		SCENE(a_freed_table_ends_with_its_reloaded_library),
		SCENE(other_libraries_may_come_and_go),
		SCENE(memory_grows_with_live_tables_only),
		SCENE(four_thousand_runtimes_keep_their_order),
		SCENE(subscribers_get_each_table_once_in_order),
		SCENE(callbacks_may_subscribe_and_unsubscribe),
		SCENE(hooks_stack_and_come_off_in_any_order),
		SCENE(two_copies_are_one_registry),
		SCENE(secure_mode_judges_the_real_file),
		SCENE(secure_mode_accepts_a_deleted_file_and_a_long_path),
	};

	return RUN_TESTS(tests, argc, argv);
}
