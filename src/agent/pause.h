/* Which threads roctxProfilerPause has paused. Nothing here takes a lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define PAUSE_EXCEPTION_LIMIT 16384

struct pause_state {
	bool all;
	uint32_t used;
	pid_t exceptions[PAUSE_EXCEPTION_LIMIT]; /* for these the opposite holds; 0 is a gap */
};

extern struct pause_state pause_state __attribute__((visibility("hidden")));

static inline pid_t *pause_find_exception(pid_t tid)
{
	uint32_t used = __atomic_load_n(&pause_state.used, __ATOMIC_ACQUIRE);

	for (uint32_t i = 0; i < used; i++) {
		if (__atomic_load_n(&pause_state.exceptions[i], __ATOMIC_RELAXED) == tid)
			return &pause_state.exceptions[i];
	}
	return NULL;
}

static inline bool pause_applies(pid_t tid)
{
	return __atomic_load_n(&pause_state.all, __ATOMIC_RELAXED) !=
	       (pause_find_exception(tid) != NULL);
}

/* As in ROCTx, thread 0 means all threads. */
void pause_set(pid_t tid, bool paused);

/* For when a thread ends, as its ID may come back. */
void pause_forget(pid_t tid);
