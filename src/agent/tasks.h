/*
 * The lives of the program's threads. pthread_create is wrapped, so that a new thread is set up
 * before its routine runs, knows its parent, and is torn down on return, pthread_exit and
 * cancellation. Each thread's parent goes into the recording.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define TASK_STATE_SIZE 32

/* A task's memory is reused but never freed, so a late reader does no harm. */
struct task {
	pid_t tid;
	pid_t parent;      /* 0 if it was not seen being created */
	uintptr_t routine; /* likewise */
	bool sampled;      /* false if its creator said so, through rocreg/threads.h */
	/*
	 * It was found running, so it is started from another thread, and ended by tasks_stop.
	 * The thread that calls tasks_start is not adopted.
	 */
	bool adopted;
	void *state;                 /* the observer's: TASK_STATE_SIZE bytes, zero at first */
	struct sampled_thread *slot; /* the sampler's */
};

/* Any callback may be null. They run one at a time, with signals blocked, apart from `creating`. */
struct task_observer {
	/* On the creator, before the child exists. If the creation fails, nothing else follows. */
	void (*creating)(struct task *child);
	/* On the thread, just before `ended`. Like `creating`, it holds nobody up if it sleeps. */
	void (*ending)(struct task *task);
	/* On the thread, before its routine; for an adopted one, on the caller of tasks_start. */
	void (*started)(struct task *task);
	/* On the thread as it ends, before any join returns; else on the caller of tasks_stop. */
	void (*ended)(struct task *task);
	/* In a forked child, for each thread of the parent, in place of `ended`. */
	void (*forgotten)(struct task *task);
};

/* These three are for a mode's `start`, `stop` and `forked`. The observer may be null. */
void tasks_start(const struct task_observer *wanted);
void tasks_stop(void);
void tasks_forked(void); /* forgets the parent's threads, then starts the one that is left */

/* The calling thread, or null. Safe in a signal handler. */
struct task *task_self(void);
