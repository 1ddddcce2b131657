/* Each refusal names its cause and remedy, and leaves the target as it was. */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/assess.h"
#include "attach/target.h"
#include "base/attach-protocol.h"

static void assert_attach_fails(int pid, const char *tool, rocattach_status_t status,
				const char *cause, const char *remedy)
{
	struct outcome outcome = run(ROCREG "attach -p %d -t %s -d 0.01", pid, tool);

	assert_refused(outcome, 1, cause);
	assert_contains(outcome.err, remedy);
	g_setenv("ROCATTACH_LOG_LEVEL", "fatal", TRUE);
	assert_int_equal(attach_with(pid, tool, NULL), status);
}

static void assert_untouched(const struct target *target, const char *holdings)
{
	target_await_holdings(target, holdings);
	assert_false(target_is_hooked(target));
	assert_lacks(read_file(text("/proc/%d/maps", target->pid)), "/only.so");
	target_finish(target);
}

static void no_such_process(UNUSED void **state)
{
	assert_attach_fails(G_MAXINT, "only.so", ROCATTACH_STATUS_ERROR_PTRACE_PROCESS_NOT_FOUND,
			    "there is no process", "check the PID");
	assert_int_equal(rocattach_attach(-1), ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT);
	assert_int_equal(rocattach_attach_tree(0), ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT);
	assert_int_equal(rocattach_detach(1), ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT);
	assert_int_equal(rocattach_detach_tree(1), ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT);
}

static void no_shim_or_another(UNUSED void **state)
{
	struct process *shell = process_start("echo; read line");

	skip_unless_siblings_may_trace();
	process_read_line(shell);
	assert_attach_fails(process_pid(shell), "only.so", ROCATTACH_STATUS_ERROR,
			    "has not loaded the shim", "rocreg run");

	must_run("echo 'int x = 1;' | cc -shared -xc - -o librocprofiler-register.so.0.6.0");
	shell = process_start(
		"LD_PRELOAD=./librocprofiler-register.so.0.6.0 exec sh -c 'echo; read line'");
	process_read_line(shell);
	assert_attach_fails(process_pid(shell), "only.so", ROCATTACH_STATUS_ERROR, "runs AMD's",
			    "rocreg run");
}

static void a_bad_tool(UNUSED void **state)
{
	struct target target = target_start("", "commands");
	const char *holdings = target_holdings(&target);
	const rocattach_status_t invalid = ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT;

	assert_attach_fails(target.pid, "/no/such.so", invalid, "No such file", "check the path");
	assert_attach_fails(target.pid, "typo.so", invalid, "typo.so", "cannot find");
	must_run(
		"cp \"$FIXTURES/libattach-linking.so\" needy.so && cp \"$FIXTURES/libattach-sdk.so\" no-tool.so");
	assert_attach_fails(target.pid, "needy.so", invalid, "librocprofiler-sdk.so: cannot open",
			    "name a tool library");
	assert_attach_fails(target.pid, "no-tool.so", invalid, "does not export", "rocreg doctor");
	assert_int_equal(attach_with(target.pid, "", NULL), invalid);
	assert_untouched(&target, holdings);
}

static void a_tool_that_fails(UNUSED void **state)
{
	struct target target = target_start("", "commands");

	g_setenv("ROCP_TEST_FAIL", "attach", TRUE);
	assert_attach_fails(target.pid, "both.so", ROCATTACH_STATUS_ERROR, "tool_attach returned 7",
			    "check its settings");
	assert_false(target_is_hooked(&target));
	target_finish(&target);
}

static void attached_already(UNUSED void **state)
{
	static const char *const routes[] = { "", OPTED_IN };

	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		struct target target = target_start(routes[i], "commands");

		assert_int_equal(attach_with(target.pid, "both.so", NULL), 0);
		assert_attach_fails(target.pid, "only.so", ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT,
				    "attached already", "detach that first");
		assert_true(target_is_hooked(&target));
		assert_int_equal(rocattach_detach(target.pid), 0);
		assert_false(target_is_hooked(&target));
	}
}

static void traced_by_a_debugger(UNUSED void **state)
{
	struct target target = target_start("", "commands");
	const char *holdings = target_holdings(&target);

	assert_int_equal(ptrace(PTRACE_SEIZE, target.pid, NULL, NULL), 0);
	assert_attach_fails(target.pid, "only.so", ROCATTACH_STATUS_ERROR_PTRACE_ERROR,
			    "traced by a debugger", "detach that");
	assert_int_equal(ptrace(PTRACE_INTERRUPT, target.pid, NULL, NULL), 0);
	assert_int_equal(waitpid(target.pid, NULL, 0), target.pid);
	assert_int_equal(ptrace(PTRACE_DETACH, target.pid, NULL, NULL), 0);
	assert_untouched(&target, holdings);
}

static void stopped(UNUSED void **state)
{
	struct target target = target_start(OPTED_IN, "commands");
	const char *holdings = target_holdings(&target);

	kill(target.pid, SIGSTOP);
	await_state(target.pid, "T");
	assert_attach_fails(target.pid, "only.so", ROCATTACH_STATUS_ERROR, "is stopped",
			    "kill -CONT");
	kill(target.pid, SIGCONT);
	assert_untouched(&target, holdings);
}

static void stopped_while_attached(UNUSED void **state)
{
	struct target target = target_start("", "commands");
	const char *holdings = target_holdings(&target);

	assert_int_equal(attach_with(target.pid, "both.so", NULL), 0);
	kill(target.pid, SIGSTOP);
	must_run("while grep -q 'State:.[^T]' /proc/%d/task/*/status; do sleep 0.01; done",
		 target.pid);
	assert_int_equal(rocattach_detach(target.pid), ROCATTACH_STATUS_ERROR);
	kill(target.pid, SIGCONT);
	assert_untouched(&target, holdings);
}

static void no_safe_point(UNUSED void **state)
{
	struct target stuck = target_start("", "stuck");
	struct target handling = target_start("", "handler");

	skip_if_thread_sanitized();
	await_state(stuck.pid, "S");
	assert_contains(run(ROCREG "attach -p %d -t only.so", stuck.pid).err,
			"safe point within 2 s");
	assert_int_equal(strspn(process_finish(stuck.process).out, "x"), 1 << 20);

	assert_string_equal(process_read_line(handling.process), "in handler");
	assert_int_equal(attach_with(handling.pid, "only.so", NULL),
			 ROCATTACH_STATUS_ERROR_PTRACE_ERROR);
	target_finish(&handling);
}

static void a_handler_without_unwind_tables_is_no_safe_point(UNUSED void **state)
{
	struct target target = target_start("", "fault");

	skip_if_sanitized();
	assert_string_equal(process_read_line(target.process), "in handler");
	assert_int_equal(attach_with(target.pid, "only.so", NULL),
			 ROCATTACH_STATUS_ERROR_PTRACE_ERROR);
}

static const char *listener_of(int pid)
{
	g_auto(attach_target_t) target = { 0 };

	assert_true(attach_assess(pid, &target, NULL));
	assert_int_equal(target.listeners->len, 1);
	return text("%s", (const char *)target.listeners->pdata[0]);
}

/* Returns the verdict, or -1. */
static int send_raw(const char *listener, const void *bytes, size_t size)
{
	struct attach_reply reply = { .verdict = (uint32_t)-1 };
	struct sockaddr_un address;
	socklen_t length = attach_address(&address, listener);
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	if (connect(fd, (struct sockaddr *)&address, length) == 0) {
		send(fd, bytes, size, MSG_NOSIGNAL);
		shutdown(fd, SHUT_WR);
		recv(fd, &reply, sizeof(reply), MSG_WAITALL);
	}
	close(fd);
	return (int)reply.verdict;
}

static void malformed_and_oversized_requests(UNUSED void **state)
{
	static const struct {
		struct attach_request header;
		char payload[16];
	} requests[] = {
		{ { 0x20544547, 2, 4, 0, 0 }, "a\0\0\0\0" },
		{ { ATTACH_MAGIC, 2, 4, 0, 77 }, "a\0\0\0\0" },
		{ { ATTACH_MAGIC, 0, 4, 0, 0 }, "" },
		{ { ATTACH_MAGIC, UINT32_MAX, 4, 0, 0 }, "" },
		{ { ATTACH_MAGIC, 2, ATTACH_ENVIRONMENT_MAX + 1, 0, 0 }, "" },
		{ { ATTACH_MAGIC, 2, 1000, 0, 0 }, "a" },
		{ { ATTACH_MAGIC, 2, 4, 0, 0 }, "ab\0\0\0" },
		{ { ATTACH_MAGIC, 2, 6, 0, 0 }, "a\0\377\377\377\377x" },
		{ { ATTACH_MAGIC, 2, 7, 0, 0 }, "a\0\1\0\0\0x\0y" },
	};
	struct target target = target_start(OPTED_IN, "commands");
	const char *holdings = target_holdings(&target);
	const char *listener = listener_of(target.pid);

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		assert_int_equal(send_raw(listener, &requests[i], sizeof(requests[i])),
				 ATTACH_BAD_REQUEST);
	for (size_t size = 0; size < sizeof(struct attach_request); size++)
		assert_int_equal(send_raw(listener, &requests[5], size), ATTACH_BAD_REQUEST);
	target_cycle(&target, "both.so", "cycling");
	assert_untouched(&target, holdings);
}

static void another_users_process(UNUSED void **state)
{
	static const char *const routes[] = { "", OPTED_IN };
	struct target target;
	const char *listener;
	const char *holdings;
	int status = 0;

	skip_if_sanitized();
	if (geteuid() != 0)
		skip();
	share_product();
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		target = target_start(routes[i], "commands");
		assert_contains(
			run(AS_NOBODY " bin/rocreg attach -p %d -t only.so", target.pid).err,
			"belongs to user 0; attach as root");
	}

	/* The target does not rely on the attacher's manners. */
	holdings = target_holdings(&target);
	listener = listener_of(target.pid);
	target_command(&target, "drop"); /* with its saved id still root's */
	if (fork() == 0)
		_exit(setuid(65534) == 0 ? send_raw(listener, "", 0) : 0);
	assert_true(wait(&status) > 0);
	assert_int_equal(WEXITSTATUS(status), ATTACH_FORBIDDEN);
	assert_untouched(&target, holdings);
}

static void a_stranger_under_the_targets_name_gets_nothing(UNUSED void **state)
{
	struct target target = target_start("", "commands");
	int stranger = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	struct sockaddr_un address;
	socklen_t size = attach_address(&address, text(ATTACH_LISTENER_PREFIX "%d-0", target.pid));
	char byte;
	int visitor;

	assert_int_equal(bind(stranger, (struct sockaddr *)&address, size) || listen(stranger, 1),
			 0);
	target_cycle(&target, "both.so", "cycling");
	visitor = accept(stranger, NULL, NULL);
	assert_int_equal(read(visitor, &byte, 1), 0);
	close(visitor);
	close(stranger);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ATTACH_TEST(no_such_process),
		ATTACH_TEST(no_shim_or_another),
		ATTACH_TEST(a_bad_tool),
		ATTACH_TEST(a_tool_that_fails),
		ATTACH_TEST(attached_already),
		ATTACH_TEST(traced_by_a_debugger),
		ATTACH_TEST(stopped),
		ATTACH_TEST(stopped_while_attached),
		ATTACH_TEST(no_safe_point),
		ATTACH_TEST(a_handler_without_unwind_tables_is_no_safe_point),
		ATTACH_TEST(malformed_and_oversized_requests),
		ATTACH_TEST(another_users_process),
		ATTACH_TEST(a_stranger_under_the_targets_name_gets_nothing),
	};

	return RUN_TESTS(tests, argc, argv);
}
