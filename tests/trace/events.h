/* Reads a trace with a JSON parser that is not ours. */
#pragma once

#include "support/support.h"

#define TRACE ROCREG "trace "
#define CALL_TABLES "\"$FIXTURES/trace-call-tables\" "

#define MPIRUN MPIRUN_RANKS(3)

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
