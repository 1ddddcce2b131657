/* Recording a process that is running already. */
#include <signal.h>
#include <stdlib.h>

#include "trace/events.h"

#define SERVE CALL_TABLES "serve read"

static int read_pid(struct process *process)
{
	return (int)strtol(process_read_line(process), NULL, 10);
}

/* Starts a recording, and returns once each of these processes has made a call in it. */
static struct process *record(const char *options, int root, const int *pids, size_t count)
{
	struct process *rocreg = process_start("exec " TRACE "%s -p %d", options, root);

	/* It waits for signals once every attach is confirmed; calls may be traced before that. */
	must_run("until ls -l /proc/%d/fd | grep -q signalfd; do sleep 0.01; done",
		 process_pid(rocreg));
	for (size_t i = 0; i < count; i++)
		must_run(
			"until cat $(grep -o '/.*[.]stream' /proc/%d/maps | sed 's|^|/proc/%d/root|') /dev/null |"
			"grep -qa 'hip:hip'; do sleep 0.01; done",
			pids[i], pids[i]);
	return rocreg;
}

static struct events finish(struct process *rocreg)
{
	process_send(rocreg, "\n");

	struct outcome outcome = process_finish(rocreg);
	assert_contains(outcome.err, "wrote trace.json");
	assert_int_equal(outcome.status, 0);
	return events_load("trace.json");
}

static size_t count_calls(struct events events)
{
	return events_count(events, 'X', NULL) + events_count(events, 'B', NULL);
}

static void one_process_is_traced_twice_with_other_settings(UNUSED void **state)
{
	static const char *const names[] = { "hipMalloc", "hipFree" };
	struct process *target = process_start("exec " SERVE);
	int pid = read_pid(target);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct events events =
			finish(record(text("--function %s", names[i]), pid, &pid, 1));

		assert_true(count_calls(events) > 0);
		assert_int_equal(events_count(events, 'X', names[i]),
				 events_count(events, 'X', NULL));
		assert_lacks(read_file(text("/proc/%d/maps", pid)), ".stream");
	}
	assert_int_equal(process_finish(target).status, 0);
}

static void a_duration_ends_the_recording(UNUSED void **state)
{
	struct process *target = process_start("exec " SERVE);
	int pid = read_pid(target);

	assert_contains(must_run("mkdir tmp; TMPDIR=tmp " TRACE
				 "-o %%p.json --function none -d 0,05 -p %d",
				 pid)
				.err,
			"no call passed");
	assert_string_equal(must_run("ls -A tmp; ls *.json").out, text("%d.json\n", pid));
}

static void the_end_of_the_target_ends_the_recording(UNUSED void **state)
{
	for (int killed = 0; killed < 2; killed++) {
		struct process *target = process_start("exec " SERVE);
		int pid = read_pid(target);
		struct process *rocreg = record("", pid, &pid, 1);

		if (killed)
			kill(pid, SIGKILL);
		assert_int_equal(process_finish(target).status, killed ? 128 + SIGKILL : 0);

		struct outcome outcome = process_finish(rocreg);
		assert_contains(outcome.err, "has ended");
		assert_int_equal(outcome.status, 0);
		assert_true(count_calls(events_load("trace.json")) > 0);
	}
}

static void check_tree(struct process *tree, size_t workers)
{
	int pids[3];

	for (size_t i = 0; i < workers; i++)
		pids[i] = read_pid(tree);

	struct events events = finish(record("", process_pid(tree), pids, workers));
	assert_int_equal(events_count(events, 'M', "process_name"), workers);
	for (size_t i = 0; i < workers; i++)
		assert_contains(events_label(events, pids[i], 0), "trace-call-tables");
}

static void the_workers_under_a_shell_are_traced(UNUSED void **state)
{
	check_tree(process_start("exec 3<&0; " SERVE " <&3 & " SERVE "; wait"), 2);
}

static void the_ranks_under_mpirun_are_traced(UNUSED void **state)
{
	need(HAS_MPIRUN);
	skip_if_sanitized();

	struct process *job =
		process_start("mkfifo idle; exec " MPIRUN "sh -c 'exec " SERVE " <> idle'");
	check_tree(job, 3);
	assert_contains(read_file("trace.json"), "(rank 2)");
	must_run("printf ... > idle");
	assert_int_equal(process_finish(job).status, 0);
}

static void python_is_traced(UNUSED void **state)
{
	need("python3 -c 'import ctypes'");
	skip_if_sanitized();

	struct process *target = process_start(
		"exec python3 -c \"import ctypes, os, select\n"
		"ctypes.CDLL(None).prctl(0x59616d61, ctypes.c_long(-1)) # PR_SET_PTRACER_ANY\n"
		"hip = ctypes.CDLL('$FIXTURES/libtrace-tables.so')\n"
		"print(os.getpid(), flush=True)\n"
		"while not select.select([0], [], [], 0.001)[0]: hip.hipMemcpy()\"");
	int pid = read_pid(target);

	assert_true(count_calls(finish(record("", pid, &pid, 1))) > 0);
	assert_int_equal(process_finish(target).status, 0);
}

/* The target runs from copies, as it will not be able to reach the build. */
static const char *copy_target(void)
{
	must_run(
		"chmod 755 . && cp \"$FIXTURES/trace-call-tables\" \"$FIXTURES/libtrace-tables.so\" \"$LIB/librocprofiler-register.so.0\" .");
	return "env LD_LIBRARY_PATH=. ./trace-call-tables serve read";
}

static void a_target_with_its_own_tmp_is_reported_even_after_it_has_gone(UNUSED void **state)
{
	need("unshare -rm mount -t tmpfs none /tmp");
	skip_if_sanitized();

	struct process *target = process_start(
		"exec unshare -rm sh -c 'mount -t tmpfs none /tmp && exec %s'", copy_target());
	int pid = read_pid(target);

	assert_true(count_calls(finish(record("", pid, &pid, 1))) > 0);
	assert_string_equal(must_run("ls -A /proc/%d/root/tmp", pid).out, "");

	struct process *rocreg = record("", pid, &pid, 1);
	process_finish(target);
	assert_int_equal(process_finish(rocreg).status, 0);
	assert_true(count_calls(events_load("trace.json")) > 0);
}

static void root_records_another_users_process(UNUSED void **state)
{
	need(AS_NOBODY " test -r \"$LIB/librocreg-agent.so\"");
	skip_if_sanitized();

	struct process *target = process_start("exec " AS_NOBODY " %s", copy_target());
	int pid = read_pid(target);
	struct process *rocreg = record("", pid, &pid, 1);
	const char *folder = g_strchomp(
		(char *)must_run("dirname $(grep -m1 -o '/.*[.]stream' /proc/%d/maps)", pid).out);

	assert_string_equal(must_run("stat -c %%u:%%a %s", folder).out, "65534:700\n");
	assert_true(count_calls(finish(rocreg)) > 0);
	assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
	assert_contains(
		must_run("\"$BIN/rocreg\" sample --wall -d 0.3 -o s.folded -p %d; cat s.folded",
			 pid)
			.out,
		"call_steadily");
}

static void mistakes_get_one_line(UNUSED void **state)
{
	struct process *no_shim = process_start("echo; exec cat");

	process_read_line(no_shim);
	assert_refused(run(TRACE "-p %d -d 1", process_pid(no_shim)), 1,
		       text("%d", process_pid(no_shim)));
	assert_refused(run(TRACE "-p 99999999 -d 1"), 1, "99999999");
	assert_refused(run(TRACE "-p 1x"), 2, "-p");
	assert_refused(run(TRACE "-d 1 true"), 2, "-d needs -p");
	assert_refused(run(TRACE "-p %d true", process_pid(no_shim)), 2, "not both");
	assert_string_equal(must_run("ls -A").out, "");
}

static void a_process_that_is_being_recorded_is_refused_and_loses_nothing(UNUSED void **state)
{
	struct process *first = process_start("exec " TRACE CALL_TABLES "memcpy serve read memcpy");
	struct outcome second = run(TRACE "-o second.json -d 1 -p %d", read_pid(first));

	assert_refused(second, 1, "being recorded already");
	assert_int_equal(summary_count(process_finish(first).err, "hipMemcpy"), 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(one_process_is_traced_twice_with_other_settings),
		TEST(a_duration_ends_the_recording),
		TEST(the_end_of_the_target_ends_the_recording),
		TEST(the_workers_under_a_shell_are_traced),
		TEST(the_ranks_under_mpirun_are_traced),
		TEST(python_is_traced),
		TEST(a_target_with_its_own_tmp_is_reported_even_after_it_has_gone),
		TEST(root_records_another_users_process),
		TEST(mistakes_get_one_line),
		TEST(a_process_that_is_being_recorded_is_refused_and_loses_nothing),
	};

	return RUN_TESTS(tests, argc, argv);
}
