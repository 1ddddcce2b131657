/*
 * Samples wall time. A signal would cut a sleeping thread's system call short, so this looks from
 * outside, through /proc, and neither stops nor wakes anything.
 */
#pragma once

#include "report/error.h"
#include "report/watched-thread.h"

typedef struct watcher watcher_t;

/* Watches, on a thread of its own, each program that reports its arrival in the recording. */
struct watcher *watcher_start(const char *folder, uint64_t period, GError **error);
void watcher_stop(struct watcher *watcher);
void watcher_free(struct watcher *watcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(watcher_t, watcher_free)

/* The rest is for a watcher that has stopped. */

/* The struct watched_thread of the program that its streams know by these two; or null. */
const GPtrArray *watcher_threads(const struct watcher *watcher, int pid, uint64_t started);

/* Fails if the threads of some process could not be seen. */
bool watcher_check(const struct watcher *watcher, GError **error);
