/*
 * Calls a handler on each thread as it uses CPU time: from perf events where they are allowed, and
 * from CPU timers elsewhere. A sleeping thread is never woken, and the program's signals, signal
 * masks and descriptors are left alone.
 */
#pragma once

#include "agent/tasks.h"
#include "unwind/unwind.h"

struct sample {
	struct task *task;
	uint64_t nanoseconds;             /* the CPU time that it stands for; this varies */
	const struct stack_frame *frames; /* innermost first */
	size_t depth;
	size_t unchanged; /* how many of the outermost frames the thread's last sample had too */
	bool truncated;   /* the outermost frames are missing */
};

enum sampler_source {
	SAMPLER_AUTO,
	SAMPLER_PERF,
	SAMPLER_TIMER, /* fires only on the kernel's ticks, commonly every 1 to 10 ms */
};

struct sampler_options {
	uint64_t period; /* in nanoseconds of a thread's CPU time */
	enum sampler_source source;
	/* The sampler will run until the process ends, so it may give threads signal stacks. */
	bool for_good;
	/* To cost less, samples may come a few at a time and late, or only on the kernel's ticks.
	 */
	bool economical;
	/*
	 * Runs in a signal handler, on a stack of its own, with all signals blocked and
	 * cancellation off. errno is preserved. It may sleep, and write records.
	 */
	void (*handler)(const struct sample *sample);
};

/* Call before tasks_start. Returns the source in use, or a negative errno value. */
int sampler_start(const struct sampler_options *options);

/* Call after tasks_stop. */
void sampler_stop(void);

/* For the `started`, `ended` and `forgotten` callbacks of the task observer. */
void sampler_add_task(struct task *task);
void sampler_remove_task(struct task *task);
void sampler_forget_task(struct task *task);
