/* rocreg doctor -- CMD: following processes, and the facts that it reports. */
#include <signal.h>

#include "doctor/clinic.h"

#define SHELL(line) DOCTOR "-- " TRACEABLE PATHS "sh -c '" line "'"

static void finds_nothing_wrong_with_other_programs(UNUSED void **state)
{
	struct outcome outcome =
		run(DOCTOR "-- sh -c 'echo b a | tr \" \" \"\\n\" | sort; exit 5'");

	assert_string_equal(outcome.out, "a\nb\n");
	assert_contains(outcome.err, "exited with status 5");
	assert_contains(outcome.err, "no process has loaded a ROCm runtime");
	assert_contains(outcome.err, "No problems found in 4 processes.");
	assert_int_equal(outcome.status, 5);
	assert_healthy(run(DOCTOR "-- python3 -c 'import ctypes, json, threading'"));
}

static void leaves_the_command_as_it_is(UNUSED void **state)
{
	const char *line =
		"sh -c 'env; cat; ls /proc/self/fd; grep -E \"^Sig[BI]\" /proc/self/status'";

	assert_string_equal(must_run("echo input | " DOCTOR "-- %s", line).out,
			    must_run("echo input | %s", line).out);
}

static void reports_the_facts(UNUSED void **state)
{
	struct outcome outcome;

	place("runtime", "path/librccl.so.1");
	outcome = examine(TOOL, "local librccl.so.1;" REGISTER_HIP ";register hip_compiler");
	assert_healthy(outcome);
	assert_contains(outcome.out, "/path/libamdhip64.so.7: registered (hip, hip_compiler)\n");
	assert_contains(outcome.out, "/path/librccl.so.1: not registered\n");
	assert_contains(outcome.out, "/shim/librocprofiler-register.so.0: rocreg's, ");
	assert_contains(outcome.out,
			"libtool.so: named in ROCP_TOOL_LIBRARIES; started and finalised");
	assert_contains(outcome.out, "built-in host; profiling was set off by ROCP_TOOL_LIBRARIES");
	assert_contains(outcome.out, "Setting   " TOOL "\n");
	assert_lacks(outcome.out, "Note");
}

static void gives_the_same_facts_as_json(UNUSED void **state)
{
	const char *json;

	place("sdk", "path/librocprofiler-sdk.so");
	place("tool", "we\"ird\377.so");
	json = examine_program("ROCP_TOOL_ATACH=1", "--json", "player",
			       "global $(echo ./we*.so);" REGISTER_HIP)
		       .out;
	assert_string_equal(query(json, "report['format'], report['command_status']"), "1 0");
	assert_string_equal(
		query(json, "[(p['state'], p['host'], len(p['sdks']), p['shims'][0]['maker'], "
			    "p['runtimes'][0]['registered'], p['tools'][0]['found'], "
			    "p['tools'][0]['state'], ascii(p['set_off_by'][-11:])[1:-1], "
			    "p['settings'][0]['name']) for p in report['processes']]"),
		"[('exited', 'sdk', 1, 'rocreg', ['hip'], 'loaded', 'with-sdk', "
		"'/we\"ird\\\\ufffd.so', 'ROCP_TOOL_ATACH')]");
	assert_string_equal(query(json, "[(p['id'], p['pids'] == [report['processes'][0]['pid']]) "
					"for p in report['problems']]"),
			    "[('misspelt-variable', True)]");
}

static void tells_the_same_story_as_the_log(UNUSED void **state)
{
	struct outcome outcome = examine_program(TOOL " " VERBOSE, "-v", "player", REGISTER_HIP);
	g_auto(GStrv) lines = g_strsplit(outcome.out, "\n", -1);
	const char *report = strstr(outcome.out, "  Decision");
	int logged = 0;

	assert_non_null(report);
	for (char **line = lines; *line; line++) {
		if (!starts_with(*line, "rocprofiler-register["))
			continue;
		assert_contains(report, text(" %s\n", strstr(strstr(*line, ": ") + 2, ": ") + 2));
		logged++;
	}
	assert_true(logged > 5);
}

static void sees_a_process_however_it_ends(UNUSED void **state)
{
	static const struct {
		const char *act, *ending;
		int status;
	} cases[] = {
		{ "kill", "was killed by signal 9", 128 + SIGKILL },
		{ "crash", "was killed by signal 11", 128 + SIGSEGV },
		{ "quit", "left through _exit", 3 },
		{ "exec", "replaced itself by exec", 0 },
		{ "thread-exec", "replaced itself by exec", 0 },
		{ "descriptor-exec", "replaced itself by exec", 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *script = text(REGISTER_HIP ";local ./threads;local ./%s", cases[i].act);
		struct outcome outcome = examine(TOOL, script);

		assert_contains(outcome.out, ": registered (hip)");
		assert_problem(outcome, text("never finalised, as the process %s", cases[i].ending),
			       "exit()");
		assert_healthy_with(examine("", script), cases[i].status);
	}
}

static void sees_a_process_that_makes_many_system_calls(UNUSED void **state)
{
	static const char *const endings[] = { "", ";local ./exec", ";local ./thread-exec",
					       ";local ./descriptor-exec" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		assert_contains(
			examine("", text("local ./busy;" REGISTER_HIP "%s", endings[i])).out,
			": registered (hip)");
}

static void sees_what_threads_do_after_the_first_has_ended(UNUSED void **state)
{
	skip_if_sanitized();
	assert_contains(must_run(DOCTOR "-- " TRACEABLE PATHS PLAYER "'" HIP "local ./orphan'").err,
			": registered (rccl)");
}

static void follows_children_and_groups_those_alike(UNUSED void **state)
{
	struct outcome outcome = run(SHELL(
		"for i in 1 2 3 4 5 6; do " PLAYER "\"" REGISTER_HIP "\" >/dev/null & done; wait; "
		"ROCPROFILER_REGISTER_ENABLED=0 " PLAYER "\"" REGISTER_HIP "\" >/dev/null; true"));

	assert_problem(outcome, "the shim is disabled", "Unset");
	assert_int_equal(count_occurrences(outcome.err, "  Runtime "), 2);
	assert_contains(outcome.err, " and 2 more; each exited with status 0)");
	assert_contains(outcome.err, "sees anything (process ");
	assert_contains(outcome.err, "found in 8 processes.");
}

static void shows_a_forked_child_only_for_what_it_did_itself(UNUSED void **state)
{
	struct outcome idle = examine(TOOL, REGISTER_HIP ";fork call hip");

	assert_healthy(idle);
	assert_int_equal(count_occurrences(idle.out, "  Runtime "), 1);
	assert_healthy(examine(TOOL, REGISTER_HIP ";fork register rccl"));
	assert_problem(examine(TOOL, HIP "fork register hip"), "left through _exit", "exit()");
}

static void sees_a_runtime_that_was_unloaded(UNUSED void **state)
{
	struct outcome outcome = examine("", REGISTER_HIP ";close libamdhip64.so.7");

	assert_healthy(outcome);
	assert_contains(outcome.out, "libamdhip64.so.7: registered, then unloaded (hip)");
}

static void sees_a_program_on_amds_shim(UNUSED void **state)
{
	struct outcome outcome;

	use_amd_shim();

	place("runtime-like-amd", "librocprofiler-sdk-roctx.so.1");
	place("sdk", "path/librocprofiler-sdk.so");
	outcome = examine(TOOL, HIP "local ./librocprofiler-sdk-roctx.so.1");
	assert_healthy(outcome);
	assert_contains(outcome.out, "librocprofiler-register.so.0: AMD's\n");
	assert_contains(outcome.out, "roctx.so.1: registered (roctx)\n");
	assert_contains(outcome.out, "libamdhip64.so.7: built with the shim\n");
	assert_contains(outcome.out, "  the SDK; profiling was set off by ROCP_TOOL_LIB");
	assert_problem(
		examine("",
			"local ./librocprofiler-sdk-roctx.so.1;local librocprofiler-sdk.so;local ./libtool.so"),
		"AMD's shim has not started libtool.so", "rocreg run");
	place("silent-tool", "libtool.so");
	assert_problem(examine(TOOL, REGISTER_HIP), "functions that AMD's shim lacks",
		       "rocreg run");
}

static void tells_when_two_shims_split_the_runtimes(UNUSED void **state)
{
	must_run("mkdir wheel; cp shim/* wheel");
	assert_healthy(examine("", REGISTER_HIP ";local wheel/librocprofiler-register.so.0"));
	place("like-amd", "wheel/librocprofiler-register.so.0");
	assert_healthy(examine("", REGISTER_HIP ";local wheel/librocprofiler-register.so.0"));
	assert_problem(examine("", "global wheel/librocprofiler-register.so.0;" REGISTER_HIP),
		       "wheel/librocprofiler-register.so.0 is AMD's shim", "rocreg run");
}

static void recognises_a_runtime_without_the_shim(UNUSED void **state)
{
	place("actor", "librccl-0123abcd.so.1");
	place("actor", "libroctx64.so.4");
	place("actor", "librccl-net.so");
	assert_problem(examine("", "local ./librccl-0123abcd.so.1"), "built without the shim",
		       "rocreg trace");
	assert_problem(examine("", "local ./libroctx64.so.4"), "built without the shim",
		       "librocprofiler-sdk-roctx.so");
	assert_healthy(examine("", "local ./librccl-net.so"));
}

static void examines_the_distributions_hip(UNUSED void **state)
{
	struct outcome outcome;

	need("test -x \"$FIXTURES/trace-call-real-hip\"");
	skip_if_sanitized();
	outcome = run(DOCTOR "-- \"$FIXTURES/trace-call-real-hip\" >/dev/null");
	assert_problem(outcome, "libamdhip64.so.5", "rocreg trace");
	assert_contains(outcome.err, "Note:    libhsa-runtime64");
	assert_healthy(run(DOCTOR "-- \"$BIN/rocreg\" trace -- \"$FIXTURES/trace-call-real-hip\" "
				  ">/dev/null"));
}

static void says_why_a_sound_tool_had_nothing_to_see(UNUSED void **state)
{
	assert_problem(examine(TOOL, "loaded x"), "no process has loaded a ROCm runtime",
		       "ROCm build");
	assert_problem(examine(TOOL, HIP "loaded x"), "no runtime has registered", "ROCm call");
	assert_contains(examine("", REGISTER_HIP).out, "Note:    no tool is loaded");
}

static void says_why_a_program_does_not_start(UNUSED void **state)
{
	assert_problem(run(DOCTOR "-- sh -c '\"$FIXTURES/doctor-needy\"; true'"),
		       "doctor-needy needs libdoctor-needed.so", "LD_LIBRARY_PATH");
	assert_healthy_with(run(DOCTOR "-- sh -c no-such-command"), 127);
	assert_refused(run(DOCTOR "-- no-such-command"), 127, "no-such-command: command not found");
	must_run("head -c 2000 " PLAYER ">cut; chmod +x cut");
	assert_refused(run(DOCTOR "-- ./cut"), 126, "cut is truncated");
}

static void reports_after_a_signal_and_passes_it_on(UNUSED void **state)
{
	struct process *doctor = process_start("exec " DOCTOR "-- " TRACEABLE PATHS PLAYER
					       "'" REGISTER_HIP ";local ./wait'");
	struct outcome outcome;

	await_ready(doctor);
	kill(process_pid(doctor), SIGTERM);
	must_run("while grep -q '^State:.[^Z]' /proc/%d/status; do sleep 0.02; done",
		 process_pid(doctor));
	outcome = process_finish(doctor);
	assert_contains(outcome.err, "was killed by signal 15");
	assert_contains(outcome.err, ": registered (hip)");
}

static void keeps_job_control_working(UNUSED void **state)
{
	struct outcome outcome =
		must_run(DOCTOR "-- python3 -c 'import os, signal\n"
				"child = os.fork()\n"
				"if not child: os.kill(os.getpid(), signal.SIGSTOP); os._exit(7)\n"
				"print(os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1]))\n"
				"os.kill(child, signal.SIGCONT)\n"
				"print(os.WEXITSTATUS(os.waitpid(child, 0)[1]))'");

	assert_string_equal(outcome.out, "True\n7\n");
}

static void lets_a_daemon_go_unharmed(UNUSED void **state)
{
	must_run("mkfifo go done; " DOCTOR "-- sh -c 'setsid sh -c \"echo >done; read x <go; "
		 "/bin/echo alive >done\" >/dev/null 2>&1 & read x <done'");
	assert_string_equal(must_run("echo >go; cat done").out, "alive\n");
}

static void says_what_is_missing_without_ptrace(UNUSED void **state)
{
	struct outcome outcome;

	skip_if_sanitized();
	outcome = run(PATHS "ROCPROFILER_REGISTER_ENABLED=0 \"$FIXTURES/deny\" ptrace " DOCTOR
			    "-- true");
	assert_problem(outcome, "the shim is disabled", "Unset");
	assert_contains(outcome.err, "ptrace is denied here");
}

static void leaves_no_breakpoint_in_a_daemon(UNUSED void **state)
{
	must_run("mkfifo go done; " DOCTOR
		 "-- sh -c '(exec setsid bash -c \"echo >done; read x <go; "
		 "exec /bin/echo alive >done\") >/dev/null 2>&1 & read x <done'");
	assert_string_equal(must_run("echo >go; cat done").out, "alive\n");
}

static void sees_an_exec_without_breakpoints(UNUSED void **state)
{
	struct outcome outcome =
		run("\"$FIXTURES/deny\" breakpoints " DOCTOR "-- " TRACEABLE PATHS PLAYER
		    "'" REGISTER_HIP ";local ./exec'");

	assert_contains(outcome.err, "replaced itself by exec");
	assert_contains(outcome.err, ": registered (hip)");
}

static void sees_an_exec_under_an_auditor(UNUSED void **state)
{
	skip_if_sanitized();
	assert_contains(run(DOCTOR
			    "-- env LD_AUDIT=\"$FIXTURES/libdoctor-auditor.so\" " PATHS PLAYER
			    "'" REGISTER_HIP ";local ./exec'")
				.err,
			": registered (hip)");
}

static void does_not_cut_a_wait_short(UNUSED void **state)
{
	must_run("mkfifo go done; " DOCTOR "-- \"$FIXTURES/doctor-daemon\" epoll");
	assert_string_equal(must_run("echo >go; cat done said").out, "alive\n");
}

static void waits_for_a_daemon_that_cannot_be_stopped(UNUSED void **state)
{
	skip_if_thread_sanitized(); /* its vfork is a fork */

	struct process *doctor = process_start("mkfifo go done; exec " DOCTOR
					       "-- \"$FIXTURES/doctor-daemon\" vfork 2>&1");

	assert_contains(process_read_line(doctor), "to come out of the kernel");
	assert_string_equal(must_run("echo >go; cat done").out, "alive\n");
	assert_int_equal(process_finish(doctor).status, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		CASE(finds_nothing_wrong_with_other_programs),
		CASE(leaves_the_command_as_it_is),
		CASE(reports_the_facts),
		CASE(gives_the_same_facts_as_json),
		CASE(tells_the_same_story_as_the_log),
		CASE(sees_a_process_however_it_ends),
		CASE(sees_a_process_that_makes_many_system_calls),
		CASE(sees_what_threads_do_after_the_first_has_ended),
		CASE(follows_children_and_groups_those_alike),
		CASE(shows_a_forked_child_only_for_what_it_did_itself),
		CASE(sees_a_runtime_that_was_unloaded),
		CASE(sees_a_program_on_amds_shim),
		CASE(tells_when_two_shims_split_the_runtimes),
		CASE(recognises_a_runtime_without_the_shim),
		CASE(examines_the_distributions_hip),
		CASE(says_why_a_sound_tool_had_nothing_to_see),
		CASE(says_why_a_program_does_not_start),
		CASE(reports_after_a_signal_and_passes_it_on),
		CASE(keeps_job_control_working),
		CASE(lets_a_daemon_go_unharmed),
		CASE(says_what_is_missing_without_ptrace),
		CASE(leaves_no_breakpoint_in_a_daemon),
		CASE(sees_an_exec_without_breakpoints),
		CASE(sees_an_exec_under_an_auditor),
		CASE(does_not_cut_a_wait_short),
		CASE(waits_for_a_daemon_that_cannot_be_stopped),
	};

	return RUN_TESTS(tests, argc, argv);
}
