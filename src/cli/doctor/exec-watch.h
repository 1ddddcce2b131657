/*
 * Stops a traced process just before it calls exec, for which the kernel has no stop of its own.
 * At first that takes a stop at each system call. Once libc is there, hardware breakpoints on its
 * exec functions do it at no cost. A seccomp filter would outlive us, and break exec in any daemon.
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

enum exec_watch_news {
	WATCH_NOTHING,
	WATCH_EXEC,    /* it is about to */
	WATCH_MAY_ARM, /* time to look at the process, and try exec_watch_arm() */
};

bool exec_watch_wants_system_calls(const struct exec_watch *watch);
enum exec_watch_news exec_watch_take_system_call(struct exec_watch *watch, pid_t thread);

/* Does nothing if the process has no libc yet, or the machine no breakpoints to spare. */
void exec_watch_arm(struct exec_watch *watch, pid_t thread, const struct patient *look);

/* For a stop with SIGTRAP: whether that signal is ours. */
bool exec_watch_is_hit(const struct exec_watch *watch, pid_t thread);

/* Breakpoints outlast their tracer. This may leave them set, to be tried at the next stop. */
void exec_watch_disarm(struct exec_watch *watch, pid_t thread);

static inline bool exec_watch_is_armed(const struct exec_watch *watch)
{
	return watch->breakpoints[0] != 0;
}
