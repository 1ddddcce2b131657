/* Writes a trace as Chrome trace events, one a line, and counts them in their kinds. */
#pragma once

#include "report/error.h"
#include "report/trace-summary.h"

#define TRACE_FORMAT "rocreg-trace"
#define TRACE_VERSION 1

/* The year 2128. Times and their sums then fit in 63 bits. */
#define TRACE_ORIGIN_LIMIT 5000000000000000000U

enum trace_phase {
	PHASE_COMPLETE = 'X',
	PHASE_UNFINISHED = 'B',
	PHASE_INSTANT = 'i',
	PHASE_ASYNC_BEGIN = 'b',
	PHASE_ASYNC_END = 'e',
	PHASE_METADATA = 'M',
};

struct trace_event {
	struct trace_kind *kind;
	char phase;
	int pid, tid;
	int64_t time;      /* ns since the origin, not negative */
	int64_t duration;  /* of a complete event, or of the range that an asynchronous one ends */
	const char *extra; /* NULL, or more members of the JSON object, each after a comma */
};

typedef struct trace_file trace_file_t;

/* With a NULL path it only counts. The origin is in nanoseconds since 1970. */
struct trace_file *trace_file_open(const char *path, uint64_t origin_ns, GError **error);
void trace_file_add(struct trace_file *file, const struct trace_event *event);
bool trace_file_commit(struct trace_file *file, GError **error);
void trace_file_free(struct trace_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace_file_t, trace_file_free)
