#include "agent/imports.h"

#include <dlfcn.h>
#include <errno.h>

#include "agent/bindings.h"
#include "agent/dynamic.h"
#include "agent/thread.h"
#include "base/guard.h"
#include "base/loader-state.h"
#include "base/macro.h"
#include "base/objects.h"

#define REQUEST_LIMIT 16

struct request {
	const struct import *imports;
	size_t count;
	void (*visit)(struct library *library);
};

/* All under the guard. */
static struct request requests[REQUEST_LIMIT];
static size_t request_count;
static size_t requests_served;
static struct generation seen;

/*
 * Objects are listed while another thread's dlopen is still relocating them, and changing their
 * protection then would crash it. The one way to hold the loader's lock is to be called by the
 * loader, and dlsym calls the resolver of an indirect function.
 */
static THREAD_LOCAL function_t pending_job;

static void pending_job_run(void)
{
	function_t job = pending_job;

	if (!job)
		return;
	pending_job = NULL;
	guard_lock();
	job();
	guard_unlock();
}

__attribute__((used)) static function_t resolve_by_running_job(void)
{
	pending_job_run();
	return pending_job_run;
}

EXPORT void rocreg_agent_hold_loader(void) __attribute__((ifunc("resolve_by_running_job")));

static void run_with_loader_held(function_t job)
{
	int saved_errno = errno;

	pending_job = job;
	if (loader_is_usable())
		object_symbol(RTLD_DEFAULT, "rocreg_agent_hold_loader");
	pending_job_run();
	errno = saved_errno;
}

static void import_wrap(struct library *library, const struct import *import)
{
	const struct symbols *symbols = &library->symbols;
	const ElfW(Sym) *found = dynamic_default_symbol(symbols, import->name);

	if (!found || !library_can_wrap(library, found) || bindings_have_wrapper(import->wrapper))
		return;

	ElfW(Addr) value = found->st_value;
	void *original = symbols_address(symbols, found);
	if (*(void **)import->original != original)
		__atomic_store_n((void **)import->original, original, __ATOMIC_RELEASE);
	for (size_t i = dynamic_symbol_count(symbols); i-- > 0;) {
		const ElfW(Sym) *version = &symbols->table[i];

		if (version->st_value == value &&
		    streq(symbols->strings + version->st_name, import->name))
			library_wrap(library, version, import->wrapper);
	}
}

/* `data` counts down the objects that have seen the requests served so far. */
static int offer_object(struct dl_phdr_info *object, UNUSED size_t size, void *data)
{
	size_t *old_objects = data;
	size_t first = *old_objects > 0 ? requests_served : 0;
	struct library library = { .object = object, .patch.object = object };

	if (*old_objects > 0)
		--*old_objects;
	if (first == request_count || object_segment(object, requests) ||
	    !symbols_open(&library.symbols, object))
		return 0;
	for (const struct request *request = requests + first; request < requests + request_count;
	     request++) {
		if (request->visit)
			request->visit(&library);
		for (size_t i = 0; i < request->count; i++)
			import_wrap(&library, &request->imports[i]);
	}
	patch_finish(&library.patch);
	return 0;
}

static int count_object(UNUSED struct dl_phdr_info *object, UNUSED size_t size, void *data)
{
	++*(size_t *)data;
	return 0;
}

static void serve_requests(void)
{
	struct generation now = objects_generation();
	size_t old_objects = 0;

	if (now.unloads != seen.unloads)
		bindings_forget_unloaded();

	/* New objects are at the end of the list. */
	objects_walk(count_object, &old_objects);
	old_objects -= now.loads - seen.loads < old_objects ? now.loads - seen.loads : old_objects;
	objects_walk(offer_object, &old_objects);
	bindings_apply();
	requests_served = request_count;
	seen = now;
}

static void request_add(struct request request)
{
	guard_lock();
	if (request_count < REQUEST_LIMIT)
		requests[request_count++] = request;
	else
		session_fail(FAILURE_CANNOT_WRAP);
	guard_unlock();
	run_with_loader_held(serve_requests);
}

void imports_wrap(const struct import *imports, size_t count)
{
	request_add((struct request){ .imports = imports, .count = count });
}

void imports_watch(void (*visit)(struct library *library))
{
	request_add((struct request){ .visit = visit });
}

void imports_catch_up(void)
{
	guard_lock();
	bool behind = request_count > 0 && objects_generation().loads != seen.loads;
	guard_unlock();
	if (behind)
		run_with_loader_held(serve_requests);
}

static void undo_requests(void)
{
	request_count = requests_served = 0;
	bindings_undo();
}

void imports_restore(void)
{
	run_with_loader_held(undo_requests);
}
