/* Calls, total, mean and maximum time for each function and ROCTx range of a trace. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Every other category is a runtime's name. */
#define CATEGORY_RANGE "roctx.range"
#define CATEGORY_MARK "roctx.mark"
#define CATEGORY_THREAD "thread"

#define EVENT_SEPARATOR ",\n"

/* The events of one name. */
struct trace_kind {
	const char *category;
	const char *name;
	GString *json; /* how each begins in a file, from the separator on */
	bool is_call;
	bool is_lasting; /* it lives as long as the summary, as every call's does */
	uint64_t count, unfinished;
	double total_ns;
	int64_t longest_ns;
};

typedef struct trace_summary trace_summary_t;

struct trace_summary *trace_summary_new(void);
void trace_summary_free(struct trace_summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace_summary_t, trace_summary_free)

/*
 * Messages can be all different, so past a limit theirs are counted together, in a kind that is
 * valid only until the next call.
 */
struct trace_kind *trace_summary_kind(struct trace_summary *summary, const char *category,
				      const char *name);

static inline void trace_kind_count(struct trace_kind *kind, int64_t duration)
{
	kind->count++;
	kind->total_ns += (double)duration;
	kind->longest_ns = MAX(kind->longest_ns, duration);
}

bool trace_summary_is_empty(const struct trace_summary *summary);

/* Prints the `row_limit` functions with the most time, and as many ranges. */
void trace_summary_print(const struct trace_summary *summary, guint row_limit, FILE *file);
