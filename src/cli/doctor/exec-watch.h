/*
 * Stops a traced process just before it calls exec, for which the kernel has no stop of its own.
 * Hardware breakpoints on libc's exec functions do that at no cost; until libc is there, one on the
 * loader's hook for debuggers shows when it comes. Where neither can be set, it takes a stop at
 * each system call. A seccomp filter would outlive us, and break exec in any daemon.
 *
 * Only the first thread is watched: an exec on another makes that one exit, which is a stop.
 */
#pragma once

#include "cli/doctor/patient.h"

/* All zeroes is one for a program that has just started. Its functions take the stopped thread. */
struct exec_watch {
	unsigned int stops;
	uintptr_t breakpoints[EXEC_FUNCTIONS]; /* the first is 0 unless they are set */
};

/* Sets the breakpoints that suit the process as it is now, if it can. */
void exec_watch_arm(struct exec_watch *watch, pid_t thread, const struct patient *look);

bool exec_watch_wants_system_calls(const struct exec_watch *watch);

/* Returns whether to look now: it is about to exec, or is watched no further. */
bool exec_watch_take_system_call(struct exec_watch *watch, pid_t thread);

/* For a stop with SIGTRAP: whether that signal is ours. */
bool exec_watch_is_hit(const struct exec_watch *watch, pid_t thread);

/* Breakpoints outlast their tracer. This may leave them set, to be tried at the next stop. */
void exec_watch_disarm(struct exec_watch *watch, pid_t thread);

static inline bool exec_watch_is_armed(const struct exec_watch *watch)
{
	return watch->breakpoints[0] != 0;
}
