#include "attach/target.h"

#include <signal.h>
#include <unistd.h>

#include "base/remote.h"
#include "proc/proc.h"

enum {
	PATIENCE_US = 60 * G_USEC_PER_SEC
};

int attach_setup(void **state)
{
	if (test_setup(state) != 0)
		return -1;
	must_run(
		"for tool in both plain only; do cp \"$FIXTURES/libattach-$tool.so\" $tool.so; done");
	return 0;
}

int attach_teardown(void **state)
{
	rocattach_detach(0);
	return test_teardown(state);
}

static void *read_slot(const struct target *target)
{
	void *value = NULL;

	assert_int_equal(remote_read(target->pid, target->slot, &value, sizeof(value)), 0);
	return value;
}

struct target target_adopt(struct process *process)
{
	struct target target = { .process = process, .pid = process_pid(process) };

	target.slot = (const void *)g_ascii_strtoull(process_read_line(process), NULL, 16);
	target.original = read_slot(&target);
	return target;
}

struct target target_start(const char *variables, const char *activities)
{
	return target_adopt(process_start("%s exec " TARGET_PROGRAM " %s", variables, activities));
}

const char *target_command(const struct target *target, const char *command)
{
	const char *printed = "";
	const char *line;

	process_send(target->process, text("%s\n", command));
	while (!streq(line = process_read_line(target->process), "done"))
		printed = text("%s%s%s", printed, *printed ? "|" : "", line);
	return printed;
}

struct outcome target_finish(const struct target *target)
{
	struct outcome outcome;

	kill(target->pid, SIGTERM);
	outcome = process_finish(target->process);
	if (outcome.status != 0)
		fail_msg("the target ended with %d: %s", outcome.status, outcome.err);
	assert_contains(outcome.out, "ok, ");
	return outcome;
}

bool target_is_hooked(const struct target *target)
{
	return read_slot(target) != target->original;
}

const char *target_holdings(const struct target *target)
{
	g_autoptr(GArray) threads = proc_threads(target->pid);
	g_autoptr(GDir) folder = g_dir_open(text("/proc/%d/fd", target->pid), 0, NULL);
	int descriptors = 0;

	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		g_autofree char *file =
			g_file_read_link(text("/proc/%d/fd/%s", target->pid, name), NULL);

		descriptors += file && !strstr(file, "libattach-plugin");
	}
	return text("%u threads, %d descriptors", threads->len, descriptors);
}

void target_await_holdings(const struct target *target, const char *expected)
{
	const gint64 deadline = g_get_monotonic_time() + PATIENCE_US;
	const char *holdings;

	while (!streq(holdings = target_holdings(target), expected) &&
	       g_get_monotonic_time() < deadline)
		g_usleep(500);
	assert_string_equal(holdings, expected);
}

void await_state(int pid, const char *states)
{
	const gint64 deadline = g_get_monotonic_time() + PATIENCE_US;
	struct proc_status status;

	for (;; g_usleep(500)) {
		assert_true(proc_read_status(pid, &status));
		if (strchr(states, status.state))
			return;
		assert_true(g_get_monotonic_time() < deadline);
	}
}

rocattach_status_t attach_with(int pid, const char *tool, const char *setting)
{
	g_setenv("ROCPROF_ATTACH_TOOL_LIBRARY", tool, TRUE);
	if (setting)
		g_setenv("ROCP_TEST_SETTING", setting, TRUE);
	else
		g_unsetenv("ROCP_TEST_SETTING");
	return rocattach_attach(pid);
}

void target_cycle(const struct target *target, const char *tool, const char *setting)
{
	assert_int_equal(attach_with(target->pid, tool, setting), 0);
	assert_true(target_is_hooked(target));
	assert_int_equal(rocattach_detach(target->pid), 0);
	assert_false(target_is_hooked(target));
}

void share_product(void)
{
	must_run("mkdir bin lib && cp " ROCREG TARGET_PROGRAM " bin &&"
		 "cp \"$LIB/librocprofiler-register.so.0\" lib && chmod -R a+rX .");
}

void skip_unless_siblings_may_trace(void)
{
	if (geteuid() != 0 &&
	    run("grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope").status == 0)
		skip();
}
