#include "cli/doctor/exec-watch.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

/* glibc 2.28 lacks it. */
#ifndef TRAP_HWBKPT
#define TRAP_HWBKPT 4
#endif

/* A call makes two stops. Arming is tried after the first number of them, then at each double. */
#define FIRST_TRY 64U
#define STOP_LIMIT 32768U

#define DEBUG_CONTROL 7

static bool debug_register_set(pid_t thread, size_t number, uintptr_t value)
{
	size_t offset = offsetof(struct user, u_debugreg) + number * sizeof(value);

	return ptrace(PTRACE_POKEUSER, thread, (void *)offset, (void *)value) == 0;
}

bool exec_watch_wants_system_calls(const struct exec_watch *watch)
{
	return watch->stops < STOP_LIMIT;
}

enum exec_watch_news exec_watch_take_system_call(struct exec_watch *watch, pid_t thread)
{
	struct user_regs_struct registers;
	unsigned int stops = ++watch->stops;

	if (stops >= FIRST_TRY && (stops & (stops - 1)) == 0)
		return WATCH_MAY_ARM;
	return ptrace(PTRACE_GETREGS, thread, NULL, &registers) == 0 &&
			       (long long)registers.rax == -ENOSYS &&
			       (registers.orig_rax == SYS_execve ||
				registers.orig_rax == SYS_execveat)
		       ? WATCH_EXEC
		       : WATCH_NOTHING;
}

void exec_watch_arm(struct exec_watch *watch, pid_t thread, const struct patient *look)
{
	uintptr_t control = 0;

	if (!look->exec_functions[0])
		return;
	for (size_t i = 0; i < EXEC_FUNCTIONS; i++) {
		if (!debug_register_set(thread, i, look->exec_functions[i]))
			return;
		/* Its local enable bit. The other fields, left zero, ask for a stop on execution.
		 */
		control |= (uintptr_t)(look->exec_functions[i] != 0) << 2 * i;
	}
	if (!debug_register_set(thread, DEBUG_CONTROL, control))
		return;
	memcpy(watch->breakpoints, look->exec_functions, sizeof(watch->breakpoints));
	watch->stops = STOP_LIMIT;
}

bool exec_watch_is_hit(const struct exec_watch *watch, pid_t thread)
{
	siginfo_t signal;

	return exec_watch_is_armed(watch) &&
	       ptrace(PTRACE_GETSIGINFO, thread, NULL, &signal) == 0 &&
	       signal.si_signo == SIGTRAP && signal.si_code == TRAP_HWBKPT;
}

/* Its signal may then be on the way, and would kill the process once we are gone. */
static bool is_at_breakpoint(const struct exec_watch *watch, pid_t thread)
{
	struct user_regs_struct registers = { 0 };

	ptrace(PTRACE_GETREGS, thread, NULL, &registers);
	for (size_t i = 0; i < EXEC_FUNCTIONS; i++) {
		if (registers.rip && registers.rip == watch->breakpoints[i])
			return true;
	}
	return false;
}

void exec_watch_disarm(struct exec_watch *watch, pid_t thread)
{
	if (exec_watch_is_armed(watch) && is_at_breakpoint(watch, thread) &&
	    !exec_watch_is_hit(watch, thread))
		return;
	debug_register_set(thread, DEBUG_CONTROL, 0);
	*watch = (struct exec_watch){ .stops = STOP_LIMIT };
}
