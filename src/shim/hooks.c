#include "shim/hooks.h"

#include <errno.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/pool.h"
#include "base/remote.h"
#include "shim/pins.h"
#include "shim/registry.h"
#include "shim/turn.h"

typedef rocprofiler_register_function_t function_t;

enum slot_memory {
	SLOT_OUTSIDE_OBJECTS,
	SLOT_WRITABLE,
	SLOT_READ_ONLY
};

/* Never freed: a caller, or a copy of the table, may reach it at any later time. */
struct hook {
	rocprofiler_register_hook_t public;
	struct index_node by_slot;
	struct hook *older;
	function_t wrapper;
	struct tool *client;
	uint64_t registry_serial;   /* when it was linked */
	unsigned long long unloads; /* likewise */
	enum slot_memory memory;
	bool linked; /* calls reach it, as far as we know */
};

static struct index by_slot;
static struct hook *newest;

static function_t *slot_of(const struct hook *hook)
{
	return (function_t *)hook->by_slot.key;
}

static struct hook *hook_of(struct index_node *node)
{
	return node ? CONTAINER_OF(node, struct hook, by_slot) : NULL;
}

static struct hook *first_on(const function_t *slot)
{
	return hook_of(index_find(&by_slot, (uintptr_t)slot));
}

static struct hook *next_on_slot(const struct hook *hook)
{
	return hook_of(index_next(&hook->by_slot));
}

static struct hook *find_hook(const function_t *slot, function_t wrapper)
{
	for (struct hook *hook = first_on(slot); hook; hook = next_on_slot(hook)) {
		if (hook->wrapper == wrapper)
			return hook;
	}
	return NULL;
}

static struct {
	struct address_range range;
	unsigned long long unloads;
} last_writable;

static int classify_if_holder(struct dl_phdr_info *object, UNUSED size_t size, void *slot)
{
	const ElfW(Phdr) *segment = object_segment(object, slot);
	const struct address_range sealed = object_relro(object);
	struct address_range writable;

	if (!segment)
		return SLOT_OUTSIDE_OBJECTS;
	if (!(segment->p_flags & PF_W) || range_contains(sealed, slot))
		return SLOT_READ_ONLY;
	writable = segment_range(object, segment);
	if (range_contains(sealed, (const void *)writable.start))
		writable.start = sealed.end;
	last_writable.range = writable;
	last_writable.unloads = object->dlpi_subs;
	return SLOT_WRITABLE;
}

static enum slot_memory classify(function_t *slot, struct generation now)
{
	/* Tools hook hundreds of neighbouring slots in a row. */
	if (last_writable.unloads == now.unloads && range_contains(last_writable.range, slot))
		return SLOT_WRITABLE;
	return objects_walk(classify_if_holder, slot);
}

/* What the slot holds, or null if it has gone with its library. */
static function_t read_slot(const struct hook *hook, struct generation now)
{
	function_t value = NULL;

	if (hook->unloads != now.unloads && hook->memory == SLOT_OUTSIDE_OBJECTS) {
		/* It may have been freed. Where the kernel will not look for us, we have to. */
		int error = remote_read(getpid(), slot_of(hook), &value, sizeof(value));

		if (!error || error == -EFAULT)
			return value;
	} else if (hook->unloads != now.unloads && classify(slot_of(hook), now) != SLOT_WRITABLE) {
		return NULL;
	}
	return __atomic_load_n(slot_of(hook), __ATOMIC_ACQUIRE);
}

/* Follows our hooks down from `function`, as far as `stop` or the first that is not ours. */
static function_t descend(const function_t *slot, function_t function, function_t stop)
{
	const struct hook *hook;

	for (size_t steps = by_slot.count; steps && function != stop; steps--) {
		hook = find_hook(slot, function);
		if (!hook)
			break;
		function = hook->public.next;
	}
	return function;
}

/* Linking a hook that foreign code still calls would send calls round in a circle. */
static bool is_in_chain(const struct hook *hook, function_t outermost)
{
	function_t reached = descend(slot_of(hook), outermost, hook->wrapper);

	if (reached == hook->wrapper)
		return true;
	/* It is under a foreign wrapper, unless the runtime has filled its table afresh. */
	return hook->linked && reached != descend(slot_of(hook), hook->public.next, NULL) &&
	       !libraries_registered_since((const void *)reached, hook->registry_serial);
}

static void link_hook(struct hook *hook, function_t outermost)
{
	for (struct hook *other = first_on(slot_of(hook)); other; other = next_on_slot(other))
		other->linked = other->linked && is_in_chain(other, outermost);
	do
		__atomic_store_n(&hook->public.next, outermost, __ATOMIC_RELEASE);
	while (!__atomic_compare_exchange_n(slot_of(hook), &outermost, hook->wrapper, false,
					    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
}

struct request {
	function_t *slot;
	function_t wrapper;
	const rocprofiler_register_hook_t **result;
	status_t status;
};

static struct hook *hook_new(const struct request *request)
{
	struct hook *hook = pool_alloc(sizeof(*hook));

	if (!hook)
		return NULL;
	hook->wrapper = request->wrapper;
	hook->older = newest;
	newest = hook;
	index_add(&by_slot, &hook->by_slot, (uintptr_t)request->slot);
	return hook;
}

static void add(struct generation now, void *data)
{
	struct request *request = data;
	enum slot_memory memory = classify(request->slot, now);
	function_t outermost = __atomic_load_n(request->slot, __ATOMIC_ACQUIRE);
	struct hook *hook = find_hook(request->slot, request->wrapper);

	/* A wrapper that was put there by hand would end up calling itself. */
	if (!outermost || memory == SLOT_READ_ONLY || (!hook && outermost == request->wrapper))
		return;
	hook = hook ? hook : hook_new(request);
	request->status = hook ? ROCP_REG_SUCCESS : ROCP_REG_ROCPROFILER_ERROR;
	if (!hook)
		return;

	/* Calls from an earlier time may be reading it. */
	if (__atomic_load_n(request->result, __ATOMIC_RELAXED) != &hook->public)
		__atomic_store_n(request->result, &hook->public, __ATOMIC_RELEASE);
	__atomic_store_n(&hook->public.active, 1, __ATOMIC_RELEASE);
	if (!is_in_chain(hook, outermost))
		link_hook(hook, outermost);
	hook->linked = true;
	hook->client = turn_client();
	hook->memory = memory;
	hook->unloads = now.unloads;
	hook->registry_serial = registry_serial();
}

status_t hooks_add(void *slot, rocprofiler_register_function_t wrapper,
		   const rocprofiler_register_hook_t **result)
{
	struct request request = { slot, wrapper, result, ROCP_REG_INVALID_ARGUMENT };

	if (!slot || !wrapper || !result || (uintptr_t)slot % sizeof(function_t))
		return ROCP_REG_INVALID_ARGUMENT;
	if (!pins_keep((const void *)wrapper))
		return ROCP_REG_ROCPROFILER_ERROR;
	objects_hold(add, &request);
	return request.status;
}

static void remove_hook(struct generation now, void *data)
{
	struct hook *hook = data;
	function_t outermost;

	__atomic_store_n(&hook->public.active, 0, __ATOMIC_RELEASE);
	if (!hook->linked)
		return;
	outermost = read_slot(hook, now);
	if (!outermost || (outermost == hook->wrapper &&
			   __atomic_compare_exchange_n(slot_of(hook), &outermost, hook->public.next,
						       false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)))
		hook->linked = false;

	for (struct hook *outer = first_on(slot_of(hook)); outer; outer = next_on_slot(outer)) {
		if (outer->public.next != hook->wrapper || outer->wrapper == hook->public.next)
			continue;
		__atomic_store_n(&outer->public.next, hook->public.next, __ATOMIC_RELEASE);
		hook->linked = hook->linked && !outer->linked;
	}
}

status_t hooks_remove(const rocprofiler_register_hook_t *public)
{
	if (!public)
		return ROCP_REG_INVALID_ARGUMENT;
	objects_hold(remove_hook, CONTAINER_OF(public, struct hook, public));
	return ROCP_REG_SUCCESS;
}

void hooks_remove_owned_by(const struct tool *tool)
{
	guard_lock();
	for (struct hook *hook = newest; hook; hook = hook->older) {
		if (hook->public.active &&
		    tool_owns(tool, hook->client, (const void *)hook->wrapper))
			objects_hold(remove_hook, hook);
	}
	guard_unlock();
}
