/* The shim as a guest: what it reads, what it says, and what it leaves alone. */
#include <sys/statvfs.h>
#include <unistd.h>

#include "shim/scene.h"

static void an_idle_registration_makes_no_system_call(UNUSED void **state)
{
	int status;

	skip_if_sanitized();
	if (target_is_emulated())
		skip();
	status = run("\"$FIXTURES/shim-idle\"").status;
	if (status == 77)
		skip(); /* a filter is installed already, as in a container */
	assert_int_equal(status, 0);
}

static void flags_are_read_as_people_write_them(UNUSED void **state)
{
	static const char *const off[] = { "0",   "00",    "false",   "No",
					   "OFF", "' n '", "'\"0\"'", "\"$(printf '0\\r')\"" };
	static const char *const on[] = { "1", "TRUE", "yes", "99999999999999999999", "", "' '" };

	for (size_t i = 0; i < ARRAY_SIZE(off); i++)
		assert_plays(text("ROCPROFILER_REGISTER_ENABLED=%s", off[i]),
			     HIP "register hip; list", "hip: 1|list:");
	for (size_t i = 0; i < ARRAY_SIZE(on); i++)
		assert_plays(text("ROCPROFILER_REGISTER_ENABLED=%s", on[i]),
			     HIP "register hip; list", "hip: 1|list: hip");
}

static void an_unreadable_value_earns_one_warning_and_the_default(UNUSED void **state)
{
	struct outcome outcome =
		play("ROCPROFILER_REGISTER_ENABLED=flase ROCPROFILER_REGISTER_LOG_LEVEL=loud",
		     HIP "register hip; register hsa; list");

	assert_prints(outcome, "hip: 1|hsa: 1|list: hip hsa");
	assert_contains(outcome.err, "ROCPROFILER_REGISTER_ENABLED=\"flase\"");
	assert_contains(outcome.err, "ROCPROFILER_REGISTER_LOG_LEVEL=\"loud\"");
	assert_int_equal(count_occurrences(outcome.err, "\n"), 2);
}

static void the_environment_is_left_alone(UNUSED void **state)
{
	const char *variables =
		"ROCP_TOOL_LIBRARIES='a.so, a.so' ROCPROFILER_REGISTER_ENABLED=TRUE";

	place("silent-tool", "path/a.so");
	assert_string_equal(play(variables, HIP "register hip; environment").out,
			    text("hip: 0\n%s", play(variables, "environment").out));
}

static void the_log_tells_the_whole_story(UNUSED void **state)
{
	const char *log;

	place("tool", "path/a.so");
	place("tool", "path/framework.so");
	log = play(VERBOSE " ROCP_TOOL_LIBRARIES=a.so ROCPROFILER_REGISTER_IGNORE='frame*'",
		   "local framework.so;" HIP "register hip; register hip_tools")
		      .err;
	assert_contains(log, "info: hip instance 0 is registered by /");
	assert_contains(log, "framework.so is ignored");
	assert_contains(log, "the SDK is wanted because of ROCP_TOOL_LIBRARIES");
	assert_contains(log, "/shim/librocprofiler-sdk.so: no such file");
	assert_contains(log, "librocprofiler-sdk is not found");
	assert_contains(log, "/path/a.so runs on the built-in host with priority 0");
	assert_contains(log, "hip instance 0 is delivered to /");
	assert_contains(log, "hip_tools is refused");
	assert_contains(log, "a.so is finalised");
}

static void levels_have_names_and_numbers(UNUSED void **state)
{
	static const struct {
		const char *level;
		size_t lines;
	} cases[] = { { "-1", 0 },      { "error", 0 }, { "2", 1 },
		      { "Warning", 1 }, { "INFO", 5 },  { "3", 5 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(
			count_occurrences(play(text(FORCE " ROCPROFILER_REGISTER_LOG_LEVEL=%s",
						    cases[i].level),
					       HIP "register hip")
						  .err,
					  "\n"),
			cases[i].lines);
}

static void the_log_may_go_to_a_folder(UNUSED void **state)
{
	assert_plays(VERBOSE " ROCPROFILER_REGISTER_LOG_DIR=lögs", HIP "register hip", "hip: 1");
	assert_contains(must_run("cat lögs/rocprofiler-register-*.log").out,
			"hip is kept for later");
	assert_contains(
		play(VERBOSE " ROCPROFILER_REGISTER_LOG_DIR=/proc/no", HIP "register hip").err,
		"cannot write to ROCPROFILER_REGISTER_LOG_DIR=/proc/no");
}

static void a_warning_into_a_closed_pipe_does_not_kill(UNUSED void **state)
{
	must_run("mkfifo pipe");
	assert_prints(launch(FORCE, "player", "'" HIP "register hip' 3<>pipe 2>pipe 3<&-"),
		      "hip: 1");
}

static void it_works_from_destructors_and_exit_handlers(UNUSED void **state)
{
	skip_without_dlclose();
	place("runtime", "path/liblastword.so");
	assert_plays("",
		     HIP "subscribe a; at_exit register hsa; local liblastword.so;"
			 "close liblastword.so; list; local liblastword.so",
		     "a gets rccl#0|destructor: 1|list:|a gets hsa#0|hsa: 1|a gets rccl#1|"
		     "destructor: 1");
}

static void the_shim_is_never_unloaded(UNUSED void **state)
{
	assert_plays("", HIP "close libamdhip64.so.7; loaded librocprofiler-register", "loaded: 1");
}

static void a_setuid_process_takes_no_settings(UNUSED void **state)
{
	const char *script = "'shim shim/librocprofiler-register.so.0; use path/libamdhip64.so.7;"
			     "register hip; list'";
	struct statvfs volume;
	struct outcome outcome;

	skip_if_sanitized();
	if (geteuid() != 0 || statvfs(".", &volume) != 0 || (volume.f_flag & ST_NOSUID) ||
	    target_is_emulated() || target_is_musl())
		skip();
	place("tool", "a.so");
	must_run("chmod 755 . && install -o 65534 -m 4755 \"$FIXTURES/shim-player\" player");
	outcome = must_run("ROCP_TOOL_LIBRARIES=./a.so " VERBOSE " ./player %s", script);
	assert_prints(outcome, "hip: 1|list: hip");
	assert_string_equal(outcome.err, "");
}

static void any_allocation_may_fail(UNUSED void **state)
{
	int nth = 1;

	skip_if_sanitized();
	if (target_is_musl() || target_is_emulated())
		skip();
	place("silent-tool", "path/a.so");
	while (strstr(launch("", "memory", text("fail %d libamdhip64.so.7 a.so", nth)).out,
		      "survived"))
		nth++;
	assert_true(nth > 80);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCENE(an_idle_registration_makes_no_system_call),
		SCENE(flags_are_read_as_people_write_them),
		SCENE(an_unreadable_value_earns_one_warning_and_the_default),
		SCENE(the_environment_is_left_alone),
		SCENE(the_log_tells_the_whole_story),
		SCENE(levels_have_names_and_numbers),
		SCENE(the_log_may_go_to_a_folder),
		SCENE(a_warning_into_a_closed_pipe_does_not_kill),
		SCENE(it_works_from_destructors_and_exit_handlers),
		SCENE(the_shim_is_never_unloaded),
		SCENE(a_setuid_process_takes_no_settings),
		SCENE(any_allocation_may_fail),
	};

	return RUN_TESTS(tests, argc, argv);
}
