#include "shim/sdk.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/finder.h"
#include "base/guard.h"
#include "base/reasons.h"
#include "base/symbols.h"
#include "base/tool-list.h"

typedef int set_api_table_fn(const char *name, uint64_t version, uint64_t instance, void **tables,
			     uint64_t count);

static void *loaded_entry_point;
static set_api_table_fn *set_api_table;
static const char *sdk_label;
static bool accepted;

bool sdk_is_active(void)
{
	return set_api_table != NULL;
}

bool sdk_has_accepted(void)
{
	return accepted;
}

struct mapped_search {
	uint32_t hash;
	void *entry_point;
};

static void find_entry_point(const struct symbols *symbols, void *data)
{
	struct mapped_search *search = data;
	const ElfW(Sym) *symbol = symbols_find_hashed(symbols, SDK_SYMBOL, search->hash);

	if (symbol && !search->entry_point)
		search->entry_point = symbols_address(symbols, symbol);
}

static NOINLINE bool adopt_mapped(const void *entry_point)
{
	struct object_copy object;

	if (!objects_find(entry_point, &object) || !object_pin(object.name, object.info.dlpi_addr))
		return false;
	object_make_global(object.name);
	reason_record(REASON_LIBRARY_FOUND, FINDER_MAPPED, SDK_NAME, object_label(object.name),
		      "already loaded");
	return true;
}

/* Returns its entry point. */
static void *open_sdk(const struct settings *settings)
{
	struct mapped_search search = { symbols_hash(SDK_SYMBOL), NULL };
	struct finder_request request = {
		.name = SDK_NAME,
		.override_variable = setting_name(SETTING_LIBRARY),
		.override = settings->value[SETTING_LIBRARY],
		.symbol = SDK_SYMBOL,
		.make_global = true,
	};

	/* Two SDKs in one process abort it, so one that is mapped wins over every setting. */
	symbols_walk(0, find_entry_point, &search);
	if (search.entry_point && adopt_mapped(search.entry_point))
		return search.entry_point;
	return finder_open(&request) ? request.address : NULL;
}

/* Loads a tool as the SDK is about to. Its RUNPATH is its own folder. */
static COLD bool loads_for_sdk(const char *item, const char *sdk_name)
{
	char beside[2 * PATH_MAX];

	snprintf(beside, sizeof(beside), "%.*s%s", (int)(path_basename(sdk_name) - sdk_name),
		 sdk_name, item);
	if (dlopen(item, RTLD_LAZY | RTLD_LOCAL) ||
	    (!strchr(item, '/') && dlopen(beside, RTLD_LAZY | RTLD_LOCAL)))
		return true;
	dlerror();
	return false;
}

/* Without `sdk_name`, judges the list by its text; with it, by loading. */
static NOINLINE bool list_would_abort(const char *sdk_name)
{
	const char *list = secure_getenv(setting_name(SETTING_TOOL_LIBRARIES));
	char item[PATH_MAX];

	while (tool_list_next_sdk_item(&list, item, sizeof(item))) {
		if (sdk_name ? !loads_for_sdk(item, sdk_name) : tool_list_item_fails_in_sdk(item)) {
			reason_record(REASON_SDK_HELD_BACK, 0, item, NULL, NULL);
			return true;
		}
	}
	return false;
}

static enum sdk_load_result open_checked(const struct settings *settings, void **entry_point)
{
	bool has_list = settings->value[SETTING_TOOL_LIBRARIES].text != NULL;

	if (has_list && list_would_abort(NULL))
		return SDK_HELD_BACK;
	*entry_point = open_sdk(settings);
	if (!*entry_point)
		return SDK_NOT_FOUND;
	/* Only AMD's SDK is known to load the list; another host may read it in its own way. */
	if (has_list && object_symbol(RTLD_DEFAULT, "rocprofiler_force_configure") &&
	    list_would_abort(object_name_at(*entry_point)))
		return SDK_HELD_BACK;
	return SDK_LOADED;
}

enum sdk_load_result sdk_load(const struct settings *settings)
{
	enum sdk_load_result result;

	guard_unlock();
	result = open_checked(settings, &loaded_entry_point);
	guard_lock();
	return result;
}

void sdk_activate(void)
{
	set_api_table = loaded_entry_point;
	sdk_label = object_label(object_name_at(loaded_entry_point));
	reason_record(REASON_SDK_STARTED, 0, sdk_label, NULL, NULL);
}

bool sdk_deliver(struct entry *entry)
{
	int status;

	guard_unlock();
	status = set_api_table(entry->api->name, entry->version, entry->instance, entry->tables,
			       entry->count);
	guard_lock();

	if (status != 0) {
		reason_record(REASON_SDK_REFUSED, status, entry->api->name, NULL, NULL);
		return false;
	}
	reason_record(REASON_DELIVERED, (int64_t)entry->instance, entry->api->name, sdk_label,
		      NULL);
	accepted = true;
	return true;
}
