#include "agent/runtime-tables.h"

#include <errno.h>
#include <stdio.h>

#include "agent/session.h"
#include "agent/sites.h"
#include "agent/slot-names.h"
#include "base/macro.h"

/* HSA's tables begin with this; everyone else's with their size in 64 bits. */
struct hsa_table_version {
	uint32_t major;
	uint32_t size;
	uint32_t step;
	uint32_t reserved;
};

static void slot_hook(void **slot, const char *runtime, struct span function)
{
	struct site *site = site_get((uintptr_t)slot, runtime, function);

	if (!site)
		return;
	if (rocprofiler_register_hook(slot, site_wrapper(site), &site->hook) == ROCP_REG_SUCCESS)
		__atomic_store_n(&site->hooked, true, __ATOMIC_RELEASE);
	else
		session_fail(FAILURE_CANNOT_WRAP);
}

static void table_hook(const char *runtime, size_t index, void *table, size_t header, size_t size)
{
	struct span names = slot_names(runtime, index);
	void **slots = (void **)((char *)table + header);
	size_t count = size > header ? (size - header) / sizeof(*slots) : 0;

	if (count > SITE_LIMIT) {
		session_fail(FAILURE_TOO_MANY_FUNCTIONS);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		char numbered[96];
		struct span function;

		if (!span_next_item(&names, " ", &function)) {
			snprintf(numbered, sizeof(numbered), "%.40s_table%zu_slot%zu", runtime,
				 index, i);
			function = span_of(numbered);
		}
		if (__atomic_load_n(&slots[i], __ATOMIC_RELAXED))
			slot_hook(&slots[i], runtime, function);
	}
}

static void hsa_tables_hook(struct hsa_table_version *root)
{
	struct hsa_table_version **nested = (void *)(root + 1);

	for (size_t i = 0; sizeof(*root) + (i + 1) * sizeof(void *) <= root->size; i++) {
		if (nested[i])
			table_hook("hsa", i, nested[i], sizeof(*root), nested[i]->size);
	}
}

static void on_tables(const char *name, UNUSED uint64_t version, UNUSED uint64_t instance,
		      void **tables, uint64_t count, UNUSED void *data)
{
	/* That is the SDK talking to itself, not a runtime. */
	if (streq(name, "rocattach") || session_number() == 0)
		return;

	session_count_runtime();
	for (size_t i = 0; i < count; i++) {
		uint64_t size = tables[i] ? *(const uint64_t *)tables[i] : 0;

		if (size > UINT32_MAX && streq(name, "hsa"))
			hsa_tables_hook(tables[i]);
		else if (size > 0)
			table_hook(name, i, tables[i], sizeof(size), size);
	}
}

int runtime_tables_hook(void)
{
	return rocprofiler_register_subscribe(on_tables, NULL) == ROCP_REG_SUCCESS ? 0 : -ENOMEM;
}

void runtime_tables_unhook(void)
{
	rocprofiler_register_unsubscribe(on_tables, NULL);
	for (size_t i = sites_count(); i-- > 0;) {
		if (__atomic_exchange_n(&sites[i].hooked, false, __ATOMIC_ACQUIRE))
			rocprofiler_register_unhook(sites[i].hook);
	}
}
