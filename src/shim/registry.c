#include "shim/registry.h"

#include <errno.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/loader-state.h"
#include "base/pool.h"
#include "base/reasons.h"
#include "base/remote.h"

static struct list entries;
static struct index by_table;
static uint64_t last_serial;

struct entry *registry_next(const struct entry *entry)
{
	struct list_node *node = entry ? entry->in_list.next : entries.first;

	while (node && CONTAINER_OF(node, struct entry, in_list)->dropped)
		node = node->next;
	return node ? CONTAINER_OF(node, struct entry, in_list) : NULL;
}

uint64_t registry_serial(void)
{
	return last_serial;
}

struct entry *entry_use(struct entry *entry)
{
	if (entry)
		entry->users++;
	return entry;
}

void entry_release(struct entry *entry)
{
	if (!entry || --entry->users > 0)
		return;
	list_remove(&entries, &entry->in_list);
	for (int i = 0; i < HOMES; i++)
		library_release(entry->homes[i]);
	pool_free(entry);
}

static void entry_drop(struct entry *entry)
{
	entry->dropped = true;
	index_remove(&by_table, &entry->by_table);
	entry_release(entry);
}

static struct entry *find_earlier(const struct api *api, const void *table)
{
	struct index_node *node = index_find(&by_table, (uintptr_t)table);

	while (node && CONTAINER_OF(node, struct entry, by_table)->api != api)
		node = index_next(node);
	return node ? CONTAINER_OF(node, struct entry, by_table) : NULL;
}

struct entry *registry_add(const struct registration *registration, struct api *api,
			   struct library *code)
{
	const size_t tables_size = registration->count * sizeof(void *);
	const void *table = registration->tables[0];
	struct entry *earlier = find_earlier(api, table);
	struct entry *entry = pool_alloc(sizeof(*entry) + tables_size);

	if (!entry || !libraries_acquire(table, &entry->homes[HOME_OF_TABLE])) {
		library_release(code);
		pool_free(entry);
		return NULL;
	}
	entry->homes[HOME_OF_CODE] = code;
	entry->api = api;
	entry->serial = ++last_serial;
	entry->instance = api->instances++;
	entry->version = registration->version;
	entry->count = (uint32_t)registration->count;
	entry->users = 2; /* the registry and the caller */
	memcpy(&entry->first_word, table, sizeof(entry->first_word));
	memcpy(entry->tables, registration->tables, tables_size);
	if (code)
		code->last_registration = entry->serial;

	if (earlier)
		entry_drop(earlier);
	index_add(&by_table, &entry->by_table, (uintptr_t)table);
	/* The SDK wants its attach table before any other. */
	list_insert_before(&entries, &entry->in_list,
			   api->index == API_ROCATTACH ? entries.first : NULL);
	return entry;
}

/* A reloaded library starts with its table zeroed, or on the heap has freed it. */
static COLD bool table_is_intact(const struct entry *entry)
{
	uint64_t word = entry->first_word;

	if (entry->homes[HOME_OF_TABLE] && loader_is_usable())
		memcpy(&word, entry->tables[0], sizeof(word));
	else if (remote_read(getpid(), entry->tables[0], &word, sizeof(word)) == -EFAULT)
		return false;
	return word == entry->first_word;
}

static COLD const struct library *lost_home(const struct entry *entry)
{
	const struct library *worst = NULL;

	for (int i = 0; i < HOMES; i++) {
		if (entry->homes[i] && (!worst || entry->homes[i]->fate > worst->fate))
			worst = entry->homes[i];
	}
	if (!worst || worst->fate == LIBRARY_STAYED)
		return NULL;
	return worst->fate == LIBRARY_GONE || !table_is_intact(entry) ? worst : NULL;
}

static void prune(struct generation now, UNUSED void *data)
{
	struct entry *next;

	if (!libraries_survey(now))
		return;
	for (struct entry *entry = registry_next(NULL); entry; entry = next) {
		const struct library *lost = lost_home(entry);

		next = registry_next(entry);
		if (!lost)
			continue;
		reason_record(REASON_UNLOADED, (int64_t)entry->instance, entry->api->name,
			      lost->name, NULL);
		entry_drop(entry);
	}
}

void registry_prune(void)
{
	objects_hold(prune, NULL);
}

status_t registry_iterate(rocprofiler_register_registration_info_cb_t callback, void *data)
{
	struct entry *entry;
	uint64_t newest;

	if (!callback)
		return ROCP_REG_INVALID_ARGUMENT;

	guard_lock();
	registry_prune();
	newest = last_serial;
	entry = entry_use(registry_next(NULL));
	while (entry) {
		rocprofiler_register_registration_info_t info = {
			.size = sizeof(info),
			.common_name = entry->api->name,
			.lib_version = entry->version,
			.api_table_length = entry->count,
		};
		struct entry *next;
		bool stop;

		guard_unlock();
		stop = callback(&info, data) != 0;
		guard_lock();
		next = registry_next(entry);
		/* A callback that registers must not keep the walk going for ever. */
		next = stop || (next && next->serial > newest) ? NULL : entry_use(next);
		entry_release(entry);
		entry = next;
	}
	guard_unlock();
	return ROCP_REG_SUCCESS;
}
