#include "shim/hosts.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/finder.h"
#include "base/guard.h"
#include "base/loader-state.h"
#include "base/reasons.h"
#include "shim/builtin-host.h"
#include "shim/sdk.h"
#include "shim/tool-loader.h"

/* What the settings and the process ask for at one moment. */
struct demand {
	struct settings settings;
	const char *forced_by; /* a variable's name, or null */
	bool has_new_list;     /* ROCP_TOOL_LIBRARIES names tools, and no host has had it yet */
	bool sdk_held_back;
};

static bool sdk_has_chosen;

static struct tool *next_waiting(const struct demand *demand, struct tool *after)
{
	struct tool *tool = after ? after->next : discovery_first();

	while (tool && (tool->state != TOOL_FOUND || tool_is_ignored(tool, &demand->settings)))
		tool = tool->next;
	return tool;
}

bool hosts_have_work(const struct settings *settings)
{
	if (sdk_is_active() || settings->value[SETTING_FORCE_LOAD].length ||
	    settings->value[SETTING_LIBRARY].length ||
	    settings->value[SETTING_TOOL_LIBRARIES].length)
		return true;
	for (struct tool *tool = discovery_first(); tool; tool = tool->next) {
		if (tool->state == TOOL_FOUND && !tool_is_ignored(tool, settings))
			return true;
	}
	return false;
}

/* The SDK exports its own path here, and a child that inherits it has asked for nothing. */
static bool names_another_host(struct span library)
{
	const char *file = library.text + library.length;
	const size_t sdk_length = strlen(SDK_NAME);

	if (!library.length)
		return false;
	while (file > library.text && file[-1] != '/')
		file--;
	return file + sdk_length > library.text + library.length ||
	       memcmp(file, SDK_NAME, sdk_length) != 0;
}

static void assess(struct demand *demand)
{
	const struct settings *settings = &demand->settings;
	bool other_host;
	bool cancelled;

	settings_read(&demand->settings);
	other_host = names_another_host(settings->value[SETTING_LIBRARY]);
	cancelled = !settings_flag(settings, SETTING_FORCE_LOAD, true);

	demand->has_new_list = tool_loader_list_is_new(settings);
	demand->sdk_held_back = false;
	if (settings_flag(settings, SETTING_FORCE_LOAD, false))
		demand->forced_by = setting_name(SETTING_FORCE_LOAD);
	else
		demand->forced_by = other_host && !cancelled ? setting_name(SETTING_LIBRARY) : NULL;
	if (cancelled && (other_host || demand->has_new_list))
		reason_record(REASON_TOOLS_CANCELLED, 0,
			      setting_name(other_host ? SETTING_LIBRARY : SETTING_TOOL_LIBRARIES),
			      NULL, NULL);
	demand->has_new_list &= !cancelled;
}

static void want_sdk(struct demand *demand, const char *who, const char *why)
{
	enum sdk_load_result result;

	if (sdk_is_active() || demand->sdk_held_back)
		return;
	reason_record(REASON_SDK_WANTED, 0, who, why, NULL);
	result = sdk_load(&demand->settings);
	demand->sdk_held_back = result == SDK_HELD_BACK;
	if (result == SDK_LOADED)
		sdk_activate();
	else if (result == SDK_NOT_FOUND)
		reason_record(REASON_SDK_MISSING, 0, NULL, NULL, NULL);
}

static bool sdk_will_choose(void)
{
	return sdk_is_active() && !sdk_has_chosen;
}

/* Once the SDK sees one tool it searches every loaded object, and so finds them all. */
static void leave_all_to_sdk(const struct demand *demand)
{
	for (struct tool *tool = NULL; (tool = next_waiting(demand, tool));) {
		tool->state = TOOL_WITH_SDK;
		reason_record(REASON_TOOL_LEFT_TO_SDK, 0, tool_path(tool), NULL, NULL);
	}
}

/* A waiting tool that the SDK would come across by dlsym, or null. */
static struct tool *visible_tool(const struct demand *demand)
{
	const void *symbol;

	if (!next_waiting(demand, NULL) || !(symbol = unguarded_symbol(RTLD_DEFAULT, TOOL_SYMBOL)))
		return NULL;
	for (struct tool *tool = NULL; (tool = next_waiting(demand, tool));) {
		if (range_contains(tool->range, symbol))
			return tool;
	}
	/* dlsym shows only the first, and that one is ignored or taken. */
	return builtin_host_has(symbol) ? NULL : next_waiting(demand, NULL);
}

/* We also see the scopes of local libraries that link us. The SDK sees only the global one. */
static void show_to_sdk(const struct tool *tool)
{
	guard_unlock();
	if (!object_symbol(dlopen(NULL, RTLD_LAZY), TOOL_SYMBOL))
		object_make_global(tool->name);
	guard_lock();
}

static void offer_to_sdk(struct demand *demand)
{
	struct tool *visible = sdk_has_chosen ? NULL : visible_tool(demand);

	if (demand->forced_by)
		want_sdk(demand, demand->forced_by, "which forces loading");
	else if (demand->has_new_list)
		want_sdk(demand, setting_name(SETTING_TOOL_LIBRARIES), "which names a tool");
	else if (visible)
		want_sdk(demand, tool_path(visible), "a tool that dlsym finds");

	if (!sdk_will_choose())
		return;
	if (visible) {
		show_to_sdk(visible);
		leave_all_to_sdk(demand);
	}
	if (demand->has_new_list)
		tool_loader_leave_list_to_sdk(&demand->settings);
	demand->has_new_list = false;
}

static void pin_waiting_tools(struct demand *demand)
{
	for (struct tool *tool = NULL; (tool = next_waiting(demand, tool));) {
		if (!tool_loader_pin(tool) || !tool_loader_links_sdk(tool))
			continue;
		want_sdk(demand, tool_path(tool), "a tool that links it");
		if (sdk_will_choose())
			leave_all_to_sdk(demand);
	}
}

/* Named tools come first, in the order named; then the others, in load order. */
static struct tool *first_in_priority(const struct demand *demand)
{
	struct tool *first = NULL;

	for (struct tool *tool = NULL; (tool = next_waiting(demand, tool));) {
		if (tool->handle && (!first || tool->named_rank - 1 < first->named_rank - 1))
			first = tool;
	}
	return first;
}

static void run_on_builtin_host(const struct demand *demand)
{
	struct tool *tool;

	while ((tool = first_in_priority(demand))) {
		tool->state = TOOL_SKIPPED;
		if (tool_loader_runs_without_sdk(tool, sdk_has_chosen))
			builtin_host_admit(tool);
	}
	builtin_host_start();
}

void hosts_update(void)
{
	struct demand demand;

	assess(&demand);
	if (!loader_is_usable()) {
		if (demand.has_new_list || next_waiting(&demand, NULL))
			reason_record(REASON_LOADER_STUCK, 0, NULL, NULL, NULL);
		return;
	}
	discovery_scan();
	discovery_forget_vanished();
	for (struct tool *tool = NULL; (tool = next_waiting(&demand, tool));)
		reason_record(REASON_TOOL_FOUND, 0, tool_path(tool), "among the loaded objects",
			      NULL);

	offer_to_sdk(&demand);
	if (demand.has_new_list)
		tool_loader_load_list(&demand.settings);
	pin_waiting_tools(&demand);
	run_on_builtin_host(&demand);

	if (demand.forced_by && !sdk_is_active() && !demand.sdk_held_back &&
	    builtin_host_is_empty())
		reason_record(REASON_NOTHING_TO_LOAD, 0, demand.forced_by, NULL, NULL);
}

static void silence_sdk_tools(void)
{
	guard_lock();
	for (struct tool *tool = discovery_first(); tool; tool = tool->next) {
		tool->owns_its_code |= tool->state == TOOL_WITH_SDK;
		if (tool->state == TOOL_WITH_SDK)
			tool_silence(tool);
	}
	guard_unlock();
}

void hosts_note_sdk_delivery(void)
{
	if (sdk_has_chosen)
		return;
	sdk_has_chosen = true;
	/* What has appeared meanwhile is what the SDK has loaded. */
	discovery_scan();
	for (struct tool *tool = discovery_first(); tool; tool = tool->next) {
		if (tool->state == TOOL_FOUND)
			tool->state = TOOL_WITH_SDK;
	}
	/* It has just set the exit handler that finalises them, so this one runs before that. */
	if (!discovery_first())
		return;
	guard_unlock();
	if (atexit(silence_sdk_tools) != 0)
		reason_record(REASON_OUT_OF_MEMORY, 0, "arranging to finalise tools", NULL, NULL);
	guard_lock();
}
