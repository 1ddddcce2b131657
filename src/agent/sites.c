#include "agent/sites.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/session.h"
#include "agent/trampoline.h"
#include "base/guard.h"
#include "base/macro.h"

#define RUNTIME_NAME_LIMIT 40

_Static_assert(TRAMPOLINE_STUBS == SITE_LIMIT, "each site has a stub");

struct site sites[SITE_LIMIT];
const struct call_observer *sites_observer;

/* All under the guard. */
static size_t count;
static struct index by_key;
static bool running, recording;
static char *runtimes, *functions, *excluded;

static enum marker marker_of(const char *label)
{
	static const char *const labels[] = {
		[MARKER_MARK] = "roctx:roctxMarkA",
		[MARKER_PUSH] = "roctx:roctxRangePushA",
		[MARKER_POP] = "roctx:roctxRangePop",
		[MARKER_START] = "roctx:roctxRangeStartA",
		[MARKER_STOP] = "roctx:roctxRangeStop",
		[MARKER_PAUSE] = "roctx:roctxProfilerPause",
		[MARKER_RESUME] = "roctx:roctxProfilerResume",
		[MARKER_NAME_THREAD] = "roctx:roctxNameOsThread",
	};

	for (size_t i = MARKER_MARK; i < ARRAY_SIZE(labels); i++) {
		if (streq(labels[i], label))
			return (enum marker)i;
	}
	return MARKER_NONE;
}

static bool list_matches(const char *list, const char *name, bool if_empty)
{
	struct span rest = span_of(list);
	struct span item;
	char glob[256];
	bool empty = true;

	while (span_next_item(&rest, ",; \t\n", &item)) {
		if (span_copy(item, glob, sizeof(glob)) && fnmatch(glob, name, FNM_CASEFOLD) == 0)
			return true;
		empty = false;
	}
	return empty && if_empty;
}

static uint8_t recording_actions(const char *runtime, const char *function, enum marker marker)
{
	bool runtime_wanted = list_matches(runtimes, runtime, true);
	uint8_t actions = 0;

	if (runtime_wanted && list_matches(functions, function, true) &&
	    !list_matches(excluded, function, false))
		actions |= SITE_RECORD;
	if (marker == MARKER_PAUSE || marker == MARKER_RESUME)
		actions |= SITE_CONTROL;
	else if (marker == MARKER_NAME_THREAD || (marker != MARKER_NONE && runtime_wanted))
		actions |= SITE_RECORD_MARKER;
	return actions;
}

static struct site *site_find(uintptr_t key, const char *label)
{
	for (struct index_node *node = index_find(&by_key, key); node; node = index_next(node)) {
		struct site *site = CONTAINER_OF(node, struct site, node);

		if (streq(site->label, label))
			return site;
	}
	return NULL;
}

static struct site *site_add(uintptr_t key, const struct site *draft)
{
	if (count == SITE_LIMIT) {
		session_fail(FAILURE_TOO_MANY_FUNCTIONS);
		return NULL;
	}

	struct site *site = &sites[count++];
	*site = *draft;
	site->hook = &site->direct;
	index_add(&by_key, &site->node, key);
	return site;
}

static struct site *site_get_locked(uintptr_t key, const char *runtime, struct site *draft)
{
	const char *function = draft->label + draft->name_offset;
	const struct call_observer *observer = sites_observer;
	uint8_t actions = recording ? recording_actions(runtime, function, draft->marker) : 0;
	uint32_t tag = observer && observer->wants ? observer->wants(runtime, function) : 0;

	if (tag)
		actions |= SITE_OBSERVE;
	if (observer && observer->marker && draft->marker != MARKER_NONE &&
	    draft->marker <= MARKER_STOP)
		actions |= SITE_OBSERVE_MARKER;
	if (!actions)
		return NULL;

	struct site *site = site_find(key, draft->label);
	if (!site)
		site = site_add(key, draft);
	if (site) {
		__atomic_store_n(&site->tag, tag, __ATOMIC_RELAXED);
		__atomic_store_n(&site->actions, actions, __ATOMIC_RELEASE);
	}
	return site;
}

struct site *site_get(uintptr_t key, const char *runtime, struct span function)
{
	struct site draft = { .name_offset = (uint8_t)(strnlen(runtime, RUNTIME_NAME_LIMIT) + 1) };

	memcpy(draft.label, runtime, draft.name_offset - 1);
	draft.label[draft.name_offset - 1] = ':';
	span_copy(function, draft.label + draft.name_offset,
		  sizeof(draft.label) - draft.name_offset);
	draft.marker = (uint8_t)marker_of(draft.label);

	guard_lock();
	struct site *site = running ? site_get_locked(key, runtime, &draft) : NULL;
	guard_unlock();
	return site;
}

size_t sites_count(void)
{
	guard_lock();
	size_t result = count;
	guard_unlock();
	return result;
}

rocprofiler_register_function_t site_wrapper(const struct site *site)
{
	return (rocprofiler_register_function_t)(void *)trampoline_stubs[site - sites];
}

const struct site *site_of_wrapper(const void *address)
{
	uintptr_t offset = (uintptr_t)address - (uintptr_t)trampoline_stubs;

	return offset < sizeof(trampoline_stubs) ? &sites[offset / TRAMPOLINE_STUB_SIZE] : NULL;
}

static char *setting_copy(const char *name)
{
	const char *value = secure_getenv(name);

	return strdup(value ? value : "");
}

int sites_start(bool record, const struct call_observer *observer)
{
	guard_lock();
	runtimes = setting_copy(ENV_TRACE_RUNTIMES);
	functions = setting_copy(ENV_TRACE_FUNCTIONS);
	excluded = setting_copy(ENV_TRACE_EXCLUDE);
	recording = record;
	__atomic_store_n(&sites_observer, observer, __ATOMIC_RELEASE);
	running = runtimes && functions && excluded;
	int error = running ? 0 : -ENOMEM;
	guard_unlock();

	if (error)
		sites_stop();
	return error;
}

void sites_stop(void)
{
	guard_lock();
	running = false;
	for (size_t i = 0; i < count; i++)
		__atomic_store_n(&sites[i].actions, 0, __ATOMIC_RELAXED);
	__atomic_store_n(&sites_observer, NULL, __ATOMIC_RELEASE);
	free(runtimes);
	free(functions);
	free(excluded);
	runtimes = functions = excluded = NULL;
	guard_unlock();
}
