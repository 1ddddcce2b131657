/* What reading a recording yields. Times are nanoseconds since the recording began. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/format.h"

/* One program in one process: a fork or an exec begins a new one. */
struct record_process {
	int pid;
	int rank; /* -1 outside MPI and Slurm */
	char *program;
	uint64_t started; /* ticks */
	bool has_calls;   /* it entered a runtime */
	GPtrArray *streams;
};

struct record {
	uint32_t type;
	const struct record_process *process;
	int tid;
	int64_t time;
	const void *payload; /* aligned to 8, and valid during the visit */
	size_t size;
};

/* The same for every call of that name. */
struct record_function {
	char *runtime;
	char *name;
	void *data; /* the visitor's */
};

enum call_outcome {
	CALL_RETURNED,
	CALL_LEFT,       /* by an exception or longjmp; `end` is when that was noticed */
	CALL_UNFINISHED, /* when its thread or the recording ended; `end` equals `start` */
};

struct record_call {
	struct record_function *function;
	const struct record_process *process;
	int tid;
	enum call_outcome outcome;
	int64_t start, end;
};

/*
 * Records come in order of time. A call comes when it ends, in order with the records of its own
 * thread. Either function may be NULL.
 */
struct record_visitor {
	void (*record)(const struct record *record, void *data);
	void (*call)(const struct record_call *call, void *data);
};

/* The text that begins `offset` bytes into the payload, or NULL if the record is malformed. */
static inline const char *record_get_text(const struct record *record, size_t offset)
{
	const char *payload = record->payload;

	return record->size > offset && payload[record->size - 1] == '\0' ? payload + offset : NULL;
}

/* The number that the payload begins with, or 0 if it is too short. */
static inline uint64_t record_get_number(const struct record *record)
{
	return record->size >= sizeof(uint64_t) ? *(const uint64_t *)record->payload : 0;
}

/* The same, as the ID of a thread. */
static inline int record_get_id(const struct record *record)
{
	return (int)(record_get_number(record) & INT32_MAX);
}
