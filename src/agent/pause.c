#include "agent/pause.h"

struct pause_state pause_state;

static void exception_add(pid_t tid)
{
	for (uint32_t i = 0; i < PAUSE_EXCEPTION_LIMIT; i++) {
		uint32_t used = i;
		pid_t gap = 0;

		__atomic_compare_exchange_n(&pause_state.used, &used, i + 1, false,
					    __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
		if (__atomic_compare_exchange_n(&pause_state.exceptions[i], &gap, tid, false,
						__ATOMIC_RELAXED, __ATOMIC_RELAXED))
			return;
	}
}

void pause_forget(pid_t tid)
{
	for (pid_t *entry; (entry = pause_find_exception(tid));)
		__atomic_store_n(entry, 0, __ATOMIC_RELAXED);
}

void pause_set(pid_t tid, bool paused)
{
	if (tid == 0) {
		uint32_t used = __atomic_exchange_n(&pause_state.used, 0, __ATOMIC_ACQ_REL);

		__atomic_store_n(&pause_state.all, paused, __ATOMIC_RELAXED);
		while (used-- > 0)
			__atomic_store_n(&pause_state.exceptions[used], 0, __ATOMIC_RELAXED);
	} else if (paused == __atomic_load_n(&pause_state.all, __ATOMIC_RELAXED)) {
		pause_forget(tid);
	} else if (!pause_find_exception(tid)) {
		exception_add(tid);
	}
}
