/* One thread, as the watcher finds it from time to time. */
#pragma once

#include <glib.h>

#include "proc/proc.h"
#include "unwind/unwind.h"

struct sleep {
	double time; /* nanoseconds, as is `running` below */
	bool is_truncated;
	size_t depth;
	struct stack_frame frames[];
};

struct watched_thread {
	int tid; /* as its own process knows it */
	char name[16];
	double running;     /* also while it waits for a core */
	GHashTable *sleeps; /* a set of struct sleep */

	int outer_tid;
	struct proc_schedule schedule; /* when it was last found asleep */
	struct sleep *last;            /* null if it was running */
	guint64 seen;                  /* the watcher's round */
};

/* Returns null if the thread is gone. */
struct watched_thread *watched_thread_new(int outer_tid);
void watched_thread_free(struct watched_thread *thread);

/*
 * Adds `time` to what the thread is doing. `room` holds UNWIND_DEPTH_LIMIT frames.
 * Returns 0 or a negative errno value.
 */
int watched_thread_look(struct watched_thread *thread, struct unwinder *unwinder,
			struct sleep *room, double time);
