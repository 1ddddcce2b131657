/* How long the program's threads have stood waiting for a CPU, by the kernel's own count. */
#pragma once

#include <stdint.h>

struct contention *contention_new(void);
void contention_free(struct contention *contention);

/* Says that a thread is running now. */
void contention_add_thread(struct contention *contention, uint32_t tid);

/* Cheap to call often: it looks a few times a second. */
void contention_update(struct contention *contention);

/* The part, from 0 to 1, of the time they were ready to run in which they could not. */
double contention_share(const struct contention *contention);
