/* How long the program's threads have stood waiting for a CPU, by the kernel's own count. */
#pragma once

#include <stdint.h>

struct contention *contention_new(void);
void contention_free(struct contention *contention);

/* Says that a thread is running now. */
void contention_add_thread(struct contention *contention, uint32_t tid);

/* Cheap to call often: it looks a few times a second. */
void contention_update(struct contention *contention);

/* Of the time since the last call in which they were ready to run, the part that they waited. */
double contention_take_share(struct contention *contention);
