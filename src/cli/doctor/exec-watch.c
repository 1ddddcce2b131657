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

/* Two for each system call. After that a program runs at full speed, unwatched. */
#define STOP_LIMIT 40000U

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

bool exec_watch_take_system_call(struct exec_watch *watch, pid_t thread)
{
	struct user_regs_struct registers;

	return ++watch->stops == STOP_LIMIT ||
	       (ptrace(PTRACE_GETREGS, thread, NULL, &registers) == 0 &&
		(long long)registers.rax == -ENOSYS &&
		(registers.orig_rax == SYS_execve || registers.orig_rax == SYS_execveat));
}

/* An auditor comes with a libc of its own, before the program's. */
static bool has_auditor(const struct patient *look)
{
	const char *auditors = g_environ_getenv(look->first_environment, "LD_AUDIT");

	return (auditors && *auditors) ||
	       (look->program && look->program->file && look->program->file->has_auditor);
}

void exec_watch_arm(struct exec_watch *watch, pid_t thread, const struct patient *look)
{
	const uintptr_t hook_alone[EXEC_FUNCTIONS] = { look->loader_hook };
	const uintptr_t *wanted = look->exec_functions[0] ? look->exec_functions : hook_alone;
	uintptr_t control = 0;

	if (!wanted[0] || wanted[0] == watch->breakpoints[0] || has_auditor(look))
		return;
	for (size_t i = 0; i < EXEC_FUNCTIONS; i++) {
		/* Its enable bit. The other fields, left zero, ask for a stop on execution. */
		if (wanted[i] && debug_register_set(thread, i, wanted[i]))
			control |= (uintptr_t)1 << 2 * i;
	}
	if (!(control & 1) || !debug_register_set(thread, DEBUG_CONTROL, control))
		return;
	memcpy(watch->breakpoints, wanted, sizeof(watch->breakpoints));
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
