/* A site is one wrapped function, with a trampoline of its own. Sites last as long as the process.
 */
#pragma once

#include <rocprofiler-register/tool.h>

#include "agent/calls.h"
#include "agent/format.h"
#include "base/index.h"
#include "base/span.h"

/* What the running session wants of a site; with none of these, calls just pass. */
enum {
	SITE_RECORD = 1,
	SITE_OBSERVE = 2,
	SITE_RECORD_MARKER = 4,
	SITE_OBSERVE_MARKER = 8,
	SITE_CONTROL = 16, /* pauses or resumes */
};

struct site {
	const rocprofiler_register_hook_t *hook; /* the shim's, or `direct` */
	uint8_t actions;
	uint8_t marker;
	uint8_t name_offset;
	bool hooked;
	uint32_t tag; /* the observer's */
	rocprofiler_register_hook_t direct;
	struct index_node node;
	char label[128]; /* "runtime:function" */
};

#pragma GCC visibility push(hidden)
extern struct site sites[SITE_LIMIT];
extern const struct call_observer *sites_observer;
#pragma GCC visibility pop

/* Returns 0 or a negative errno. */
int sites_start(bool record, const struct call_observer *observer);
void sites_stop(void);

/*
 * The site for this function, set up for the running session; or NULL if that has no use for it.
 * The same `key` and names give the same site in every session.
 */
struct site *site_get(uintptr_t key, const char *runtime, struct span function);

size_t sites_count(void);
rocprofiler_register_function_t site_wrapper(const struct site *site);

/* The site whose wrapper this is, or NULL. */
const struct site *site_of_wrapper(const void *address);
