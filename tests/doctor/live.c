/* rocreg doctor -p PID. */
#include "doctor/clinic.h"

static struct process *start(const char *variables, const char *script)
{
	return await_ready(
		process_start(PATHS "%s exec " PLAYER "'%s;local ./wait'", variables, script));
}

static struct outcome examine_live(const struct process *process)
{
	return run("cd / && " DOCTOR "-p %d", process_pid(process));
}

static void reads_a_process_without_stopping_it(UNUSED void **state)
{
	struct process *player = start(TOOL, REGISTER_HIP ";set ROCP_LATER yes");
	struct outcome outcome = examine_live(player);

	assert_healthy(outcome);
	assert_contains(outcome.out, text("(process %d; is running)", process_pid(player)));
	assert_contains(outcome.out, "libamdhip64.so.7: registered (hip)\n");
	assert_contains(outcome.out, "libtool.so: named in ROCP_TOOL_LIBRARIES; started\n");
	assert_contains(outcome.out, "ROCP_LATER=yes (set while it ran)\n");
	assert_int_equal(process_finish(player).status, 0);
}

static void judges_the_processs_settings_and_not_its_own(UNUSED void **state)
{
	struct process *sound = start(TOOL, REGISTER_HIP);

	assert_healthy(run("ROCPROFILER_REGISTER_ENABLED=0 " DOCTOR "-p %d", process_pid(sound)));
	assert_problem(examine_live(start("ROCP_TOOL_LIBRARIES=./libtoll.so", HIP "loaded x")),
		       "does not exist", "/libtool.so");
}

static void waits_with_a_process_that_has_not_got_far(UNUSED void **state)
{
	struct outcome outcome;

	place("silent-tool", "rocm/lib/libhinted.so.2");
	outcome = examine_live(
		start("ROCM_PATH=$PWD/rocm ROCP_TOOL_LIBRARIES=libhinted.so", HIP "loaded x"));
	assert_healthy(outcome);
	assert_contains(outcome.out,
			"libhinted.so.2: named in ROCP_TOOL_LIBRARIES; not started, as");
	assert_contains(outcome.out, "Note:    no runtime has registered");
}

static void finds_the_workers_of_a_launcher(UNUSED void **state)
{
	struct process *shell = await_ready(
		process_start(PATHS PLAYER "'" REGISTER_HIP ";local ./wait'; echo finished"));
	struct outcome outcome = examine_live(shell);

	assert_contains(outcome.out, ": registered (hip)\n");
	assert_contains(outcome.out, "No problems found in 2 processes.");
}

static void reads_a_shim_whose_file_is_gone(UNUSED void **state)
{
	struct process *player = start(TOOL, REGISTER_HIP);
	struct outcome outcome;

	must_run("rm shim/* path/* libtool.so");
	outcome = examine_live(player);
	assert_healthy(outcome);
	assert_contains(outcome.out, "librocprofiler-register.so.0: rocreg's, ");
	assert_contains(outcome.out, "libamdhip64.so.7: registered (hip)\n");
}

static void reads_files_through_the_processs_own_mounts(UNUSED void **state)
{
	struct outcome outcome;

	place("hidden-tool", "inside/libhidden.so");
	must_run("mkdir mount; cp libtool.so inside");
	need("unshare -rm mount --bind inside mount");
	outcome = examine_live(await_ready(process_start(
		PATHS "ROCP_TOOL_LIBRARIES=$PWD/mount/libtool.so exec unshare -rm sh -c "
		      "'mount --bind inside mount; exec " PLAYER "\"" REGISTER_HIP
		      ";local mount/libhidden.so;local ./wait\"'")));
	assert_problem(outcome, "libhidden.so has rocprofiler_configure, but hidden", "visibility");
	assert_contains(outcome.out, "/mount/libtool.so: named in ROCP_TOOL_LIBRARIES; started\n");
}

static void says_what_is_missing_when_memory_is_denied(UNUSED void **state)
{
	struct process *player;
	struct outcome outcome;

	skip_if_sanitized();
	player = start(TOOL " ROCP_TOOL_ATACH=1", REGISTER_HIP);
	outcome = run("\"$FIXTURES/deny\" ptrace " DOCTOR "-p %d", process_pid(player));
	assert_problem(outcome, "ROCP_TOOL_ATACH is set", "ROCP_TOOL_ATTACH");
	assert_contains(outcome.out, "libamdhip64.so.7: built with the shim\n");
	assert_contains(outcome.out, "librocprofiler-register.so.0: rocreg's");
	assert_contains(outcome.out, "libtool.so: named in ROCP_TOOL_LIBRARIES\n");
	assert_contains(outcome.out, "memory cannot be read (Operation not permitted)");
	assert_contains(outcome.out, "ptrace_scope");
}

static void tells_whether_it_can_be_attached_to(UNUSED void **state)
{
	struct process *other = await_ready(process_start("exec " PLAYER "'local ./wait'"));
	struct process *listening = start("ROCP_TOOL_ATTACH=1", REGISTER_HIP);

	assert_contains(examine_live(start("", REGISTER_HIP)).out, "Attach    yes, by ptrace\n");
	assert_contains(examine_live(listening).out, "Attach    yes, without ptrace\n");
	assert_healthy(examine_live(other));
	assert_contains(examine_live(other).out, "has not loaded the shim");
	assert_string_equal(query(run(DOCTOR "--json -p %d", process_pid(listening)).out,
				  "report['processes'][0]['attachable']"),
			    "True");
	assert_contains(examine("", REGISTER_HIP).out, "Attach    yes, while it runs, given");
	use_amd_shim();
	assert_contains(examine_live(start("", REGISTER_HIP)).out, "AMD's rocprofiler-register");
	assert_contains(examine("", REGISTER_HIP).out, "Attach    no: ");
}

static void follows_a_tool_through_attach_and_detach(UNUSED void **state)
{
	struct process *player = start("ROCP_TOOL_ATTACH=1", REGISTER_HIP);
	const int pid = process_pid(player);

	for (int round = 0; round < 2; round++) {
		struct process *attacher = await_ready(process_start(
			"ROCPROF_ATTACH_TOOL_LIBRARY=$PWD/libtool.so exec \"$FIXTURES/doctor-attacher\" %d",
			pid));
		struct outcome outcome = examine_live(player);

		assert_healthy(outcome);
		assert_contains(outcome.out,
				"libtool.so: asked for while the program ran; attached\n");
		assert_int_equal(process_finish(attacher).status, 0);
		outcome = examine_live(player);
		assert_healthy(outcome);
		assert_contains(outcome.out, "and detached\n");
	}
	place("tool", "libdeclines.so");
	assert_int_equal(
		run("ROCPROF_ATTACH_TOOL_LIBRARY=$PWD/libdeclines.so \"$FIXTURES/doctor-attacher\" %d",
		    pid)
			.status,
		1);
	assert_healthy(examine_live(player));
}

static void refuses_a_process_that_is_not_there(UNUSED void **state)
{
	struct process *ended = process_start("echo ready");

	assert_refused(run(DOCTOR "-p 2147483647"), 2, "there is no such process");
	must_run("until grep -q '^State:.Z' /proc/%d/status; do sleep 0.02; done",
		 process_pid(ended));
	assert_refused(examine_live(ended), 2, "it has ended");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		CASE(reads_a_process_without_stopping_it),
		CASE(judges_the_processs_settings_and_not_its_own),
		CASE(waits_with_a_process_that_has_not_got_far),
		CASE(finds_the_workers_of_a_launcher),
		CASE(reads_a_shim_whose_file_is_gone),
		CASE(reads_files_through_the_processs_own_mounts),
		CASE(says_what_is_missing_when_memory_is_denied),
		CASE(tells_whether_it_can_be_attached_to),
		CASE(follows_a_tool_through_attach_and_detach),
		CASE(refuses_a_process_that_is_not_there),
	};

	return RUN_TESTS(tests, argc, argv);
}
