#include "shim/tool-loader.h"

#include <dlfcn.h>

#include "base/finder.h"
#include "base/guard.h"
#include "base/hash.h"
#include "base/reasons.h"
#include "base/symbols.h"
#include "base/tool-list.h"
#include "shim/sdk.h"

static uint64_t handled_list_hash;
static uint64_t attach_list_hash;
static unsigned int last_rank;

void *unguarded_symbol(void *handle, const char *name)
{
	void *symbol;

	guard_unlock();
	symbol = object_symbol(handle, name);
	guard_lock();
	return symbol;
}

bool tool_is_ignored(struct tool *tool, const struct settings *settings)
{
	const char *name = object_label(tool->name);

	/* The loader's name comes first, as it costs no look at /proc. */
	if (!settings->value[SETTING_IGNORE].length ||
	    (!settings_ignore(settings, name) && !settings_ignore(settings, tool_path(tool))))
		return false;
	reason_record(REASON_TOOL_IGNORED, 0, name, NULL, NULL);
	return true;
}

static uint64_t hash_list(const struct settings *settings)
{
	const struct span list = settings->value[SETTING_TOOL_LIBRARIES];

	return hash_bytes(HASH_START, list.text, list.length);
}

static bool item_is_ignored(const char *item, const struct settings *settings)
{
	if (!settings_ignore(settings, item))
		return false;
	reason_record(REASON_TOOL_IGNORED, 0, item, NULL, NULL);
	return true;
}

struct list_check {
	const struct settings *settings;
	bool names_tool;
};

static bool check_item(const char *item, bool last_try, void *data)
{
	struct list_check *check = data;

	check->names_tool |= last_try && !item_is_ignored(item, check->settings);
	return false;
}

bool tool_loader_list_is_new(const struct settings *settings)
{
	struct list_check check = { settings, false };

	if (settings->value[SETTING_TOOL_LIBRARIES].length &&
	    hash_list(settings) != handled_list_hash && hash_list(settings) != attach_list_hash)
		tool_list_walk(settings->value[SETTING_TOOL_LIBRARIES], check_item, &check);
	return check.names_tool;
}

/* A tool that calls our API without linking us would otherwise die on its first call. */
static void make_shim_global(void)
{
	static bool done;

	if (!done)
		object_make_global(object_name_at(&done));
	done = true;
}

struct tool *tool_loader_open(struct finder_request *request)
{
	struct tool *tool = NULL;
	bool opened;

	guard_unlock();
	make_shim_global();
	opened = finder_open(request) != NULL;
	guard_lock();
	if (!opened)
		return NULL;
	discovery_scan();
	tool = discovery_adopt(request->address);
	if (tool && tool_loader_pin(tool))
		return tool;
	span_copy(span_of("out of memory"), request->error, sizeof(request->error));
	return NULL;
}

static bool load_item(const char *item, bool last_try, void *settings)
{
	struct finder_request request = { .name = item, .symbol = TOOL_SYMBOL };
	struct tool *tool;

	if (item_is_ignored(item, settings))
		return last_try;
	tool = tool_loader_open(&request);
	if (!tool && last_try)
		reason_record(REASON_TOOL_UNLOADABLE, 0, item, request.error, NULL);
	if (tool && !tool->named_rank) {
		tool->named_rank = ++last_rank;
		reason_record(REASON_TOOL_FOUND, 0, tool_path(tool), "in ROCP_TOOL_LIBRARIES",
			      NULL);
	}
	return tool != NULL;
}

void tool_loader_load_list(const struct settings *settings)
{
	handled_list_hash = hash_list(settings);
	tool_list_walk(settings->value[SETTING_TOOL_LIBRARIES], load_item, (void *)settings);
}

void tool_loader_note_attach_list(const struct settings *settings)
{
	attach_list_hash = hash_list(settings);
}

/* A named tool that is loaded already must not run on the built-in host as well. */
static bool leave_item(const char *item, UNUSED bool last_try, UNUSED void *data)
{
	void *handle = dlopen(item, RTLD_LAZY | RTLD_NOLOAD);
	const void *configure = handle ? object_symbol(handle, TOOL_SYMBOL) : NULL;
	struct tool *tool;

	if (!handle)
		dlerror();
	guard_lock();
	tool = configure ? discovery_adopt(configure) : NULL;
	if (tool && tool->state == TOOL_FOUND)
		tool->state = TOOL_WITH_SDK;
	reason_record(REASON_TOOL_LEFT_TO_SDK, 0, tool ? tool_path(tool) : item, NULL, NULL);
	guard_unlock();
	return true;
}

void tool_loader_leave_list_to_sdk(const struct settings *settings)
{
	handled_list_hash = hash_list(settings);
	guard_unlock();
	tool_list_walk(settings->value[SETTING_TOOL_LIBRARIES], leave_item, NULL);
	guard_lock();
}

bool tool_loader_pin(struct tool *tool)
{
	void *handle;

	if (tool->handle)
		return true;
	guard_unlock();
	make_shim_global();
	handle = object_pin(tool->name, tool->base);
	guard_lock();
	/* It may have been unloaded and loaded again, and so be known twice. */
	if (tool->state != TOOL_VANISHED)
		tool->handle = handle;
	return tool->handle != NULL;
}

bool tool_loader_links_sdk(const struct tool *tool)
{
	/* The executable's handle would search every global library. */
	return tool->name[0] && unguarded_symbol(tool->handle, SDK_SYMBOL);
}

static const char *first_sdk_import(const struct tool *tool, bool *missing)
{
	const void *sdk_entry = object_symbol(RTLD_DEFAULT, SDK_SYMBOL);
	struct address_range sdk = { 0 };
	struct object_copy object;
	struct symbols symbols;
	size_t cursor = 0;
	const char *name;

	sdk_entry = sdk_entry ? sdk_entry : object_symbol(tool->handle, SDK_SYMBOL);
	if (sdk_entry && objects_find(sdk_entry, &object))
		sdk = object.range;
	if (!objects_find((const void *)tool->range.start, &object) ||
	    !symbols_open(&symbols, &object.info))
		return NULL;

	while ((name = symbols_next_required_import(&symbols, &cursor))) {
		const void *provider;

		if (!starts_with(name, "rocprofiler_"))
			continue;
		provider = object_symbol(RTLD_DEFAULT, name);
		provider = provider ? provider : object_symbol(tool->handle, name);
		*missing = !provider;
		if (!provider || range_contains(sdk, provider))
			return name;
	}
	return NULL;
}

const char *tool_loader_sdk_import(const struct tool *tool, bool *missing)
{
	const char *import;

	guard_unlock();
	import = first_sdk_import(tool, missing);
	guard_lock();
	return import;
}

bool tool_loader_runs_without_sdk(struct tool *tool, bool sdk_has_chosen)
{
	bool missing = false;
	const char *import = tool_loader_sdk_import(tool, &missing);

	if (!import)
		return true;
	/* No warning for this one: it may yet start itself with rocprofiler_force_configure. */
	if (!missing && sdk_has_chosen)
		reason_record(REASON_TOOL_AFTER_SDK, 0, tool_path(tool), NULL, NULL);
	else
		reason_record(
			REASON_TOOL_NEEDS_SDK, 0, tool_path(tool), import,
			missing ? "which no loaded library provides; install librocprofiler-sdk or set ROCM_PATH"
				: "but the SDK does not run it; name it in ROCP_TOOL_LIBRARIES, with colons between good paths");
	return false;
}
