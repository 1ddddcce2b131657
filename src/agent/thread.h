/*
 * The agent's state for each thread. It is made on first use, outlives sessions (the thread may be
 * inside a wrapped call when one ends), and passes to a new thread when its own has ended.
 */
#pragma once

#include "agent/free-list.h"
#include "agent/lane.h"

/* The thread itself, a signal handler that interrupts its writing, and one that interrupts that. */
#define THREAD_LANES 3

struct thread {
	struct free_node as_free;
	struct thread *next;
	pid_t tid; /* 0: free */
	struct lane lanes[THREAD_LANES];
};

/* The initial-exec model makes this a plain load, which never allocates. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

extern THREAD_LOCAL struct thread *thread_state __attribute__((visibility("hidden")));

/* Set in the sampler's handler, which has a stack of its own and may have interrupted anything. */
extern THREAD_LOCAL bool thread_is_in_sampler __attribute__((visibility("hidden")));

/* The calling thread's, or NULL if memory is out. Safe in a signal handler, as are the next two. */
struct thread *thread_self(void);

/* Owns and prepares a lane of the calling thread. NULL: there is nothing to write to. */
struct lane *thread_take_lane(const void *stack_address);

/* Owns this lane of the calling thread, which no writer that is still alive can own. */
void thread_retake_lane(struct lane *lane, const void *stack_address);

/* For session.c. */
void threads_init(void);
void threads_forked(void);
void threads_record_names(void);
void threads_close_streams(uint32_t session);
