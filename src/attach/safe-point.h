/*
 * Where a thread may be borrowed. The stub calls pthread_create, so the thread must not hold a
 * lock of the allocator, the loader or libc; and stopping it must not change what it was doing.
 */
#pragma once

#include "attach/assess.h"

/* Better ones first. */
enum thread_fitness {
	THREAD_WAITS,          /* in a call that goes on exactly where it was */
	THREAD_WAITS_ON_TIMER, /* in a call whose time-out starts afresh */
	THREAD_RUNS,           /* somewhere: only stopping it tells */
	THREAD_UNFIT,
};

enum thread_fitness syscall_fitness(const struct syscall *call);

/* Whether a stop could have cut this call short after `moved` bytes. */
bool syscall_may_be_cut(int thread, const struct syscall *call, long moved);

/* Judges a thread from /proc, without stopping it. */
enum thread_fitness thread_fitness(const struct attach_target *target, int thread);

/* A call that the loader or an allocator makes by itself is no safe place, whichever it is. */
bool caller_is_safe(const struct attach_target *target, uintptr_t address);

bool code_is_safe(const struct attach_target *target, uintptr_t address);
