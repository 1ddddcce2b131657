/*
 * A perf event on a thread's time in user code. Its mapping keeps it alive, so the program sees no
 * descriptor, and neither a fork nor an exec passes it on. Safe in a signal handler.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The first page of a mapping, before any buffer. */
#define PERF_HEADER_SIZE ((size_t)4096)

/* The caller sets the period and what to record. Returns a descriptor, or -1. */
static inline int perf_event_open_clock(struct perf_event_attr *attributes, pid_t tid)
{
	attributes->size = sizeof(*attributes);
	attributes->type = PERF_TYPE_SOFTWARE;
	attributes->config = PERF_COUNT_SW_TASK_CLOCK;
	attributes->exclude_kernel = 1;
	attributes->exclude_hv = 1;
	return (int)syscall(SYS_perf_event_open, attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Returns null on failure, as past the limit on locked memory. */
static inline struct perf_event_mmap_page *perf_event_map(int fd, size_t buffer_size)
{
	long address = syscall(SYS_mmap, NULL, PERF_HEADER_SIZE + buffer_size,
			       PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0L);

	return address == -1 ? NULL : (void *)address;
}

static inline void perf_event_unmap(struct perf_event_mmap_page **mapping, size_t buffer_size)
{
	if (*mapping)
		syscall(SYS_munmap, *mapping, PERF_HEADER_SIZE + buffer_size);
	*mapping = NULL;
}
