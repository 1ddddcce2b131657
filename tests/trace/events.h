/* Reads a trace with a JSON parser that is not ours. */
#pragma once

#include "support/support.h"

#define TRACE "\"$BIN/rocreg\" trace "
#define REPORT "\"$BIN/rocreg\" report "
#define CALL_TABLES "\"$FIXTURES/trace-call-tables\" "

#define MPIRUN "mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo -n 3 "

/* Skips the test unless this shell line succeeds. */
void need(const char *test);

struct event {
	const char *name;
	const char *category; /* "" if it has none, */
	const char *label;    /* as is this: the name that a metadata event gives */
	char phase;
	int pid, tid;
	int64_t start, end; /* ns since 1970 */
	bool returned;
};

struct events {
	const struct event *all;
	size_t count;
};

/* Also checks that each thread's complete events nest. The result lasts until the next call. */
struct events events_load(const char *path);

/* A null name stands for any. */
size_t events_count(struct events events, char phase, const char *name);

/* Fails the test unless there is exactly one. */
const struct event *events_only(struct events events, char phase, const char *name);

/* The name of a thread, or with `tid` 0 of a process. */
const char *events_label(struct events events, int pid, int tid);

/* The count in the row for `name` of a summary table, or 0. */
long summary_count(const char *summary, const char *name);

/* Checks for a failure that is told in one line, which holds `reason`. */
#define assert_refused(result, expected_status, reason)                    \
	do {                                                               \
		struct outcome refusal = (result);                         \
		assert_contains(refusal.err, reason);                      \
		assert_int_equal(count_occurrences(refusal.err, "\n"), 1); \
		assert_int_equal(refusal.status, expected_status);         \
	} while (0)
