/*
 * A signal nearly doubles what a sample costs. So for a thread that is busy, and whose stack has
 * stayed small, the kernel takes most samples as copies of the stack, which the next signal
 * unwinds.
 */
#pragma once

#include "agent/perf-event.h"
#include "unwind/registers.h"
#include "unwind/space.h"

/* While a ring is open, one sample in so many still comes as a signal. */
#define RING_STRIDE 14

/* All zeroes is a closed one. */
struct stack_ring {
	struct perf_event_mmap_page *mapping;
	size_t slot_size;
	uint64_t weight; /* the nanoseconds that each of its samples stands for */
	uint64_t next;

	unsigned int samples_seen; /* since it was last considered */
	size_t largest_stack;      /* among those */
	unsigned int failures;
};

struct ring_sample {
	uint64_t nanoseconds;
	bool has_stack; /* false for samples that the kernel had no room for */
	struct registers registers;
	struct stack_copy stack;
};

/*
 * Tells a closed ring how much stack a sample took: SIZE_MAX if it could not be walked to its end.
 * Returns whether the ring has opened.
 */
bool stack_ring_consider(struct stack_ring *ring, pid_t tid, uint64_t period, size_t stack_size);

/* Takes the oldest sample, which lasts until the next call. */
bool stack_ring_next(struct stack_ring *ring, struct ring_sample *sample);

/* If a copy has proved too small, the next ring comes later and is larger. */
void stack_ring_close(struct stack_ring *ring, bool has_failed);
