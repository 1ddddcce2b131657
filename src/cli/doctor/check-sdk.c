/* Two SDKs, and the ways in which SDK 1.0 misreads ROCP_TOOL_LIBRARIES. */
#include <limits.h>

#include "base/tool-list.h"
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/loader.h"

static const struct library *other_sdk(const GPtrArray *libraries, const struct library *first)
{
	FOR_EACH (const struct library, library, libraries) {
		if (library->is_sdk && library != first)
			return library;
	}
	return NULL;
}

static void check_copies(struct patient *patient)
{
	const struct library *first = patient_sdk(patient);
	const struct library *second = other_sdk(patient->libraries, first);

	if (second)
		add_problem(
			patient, "two-sdks",
			phrase("there are two SDKs, %s and %s; they split the tools between them, or abort",
			       first->path, second->path),
			"Keep one: use the tool that came with the same ROCm as the runtime, and let LD_LIBRARY_PATH, LD_PRELOAD and ROCPROFILER_REGISTER_LIBRARY lead to no other.");
}

/* Whether the SDK gets the list, or some named tool cannot do without that. */
static bool list_is_for_sdk(const struct patient *patient)
{
	FOR_EACH (const struct tool, tool, patient->tools) {
		if (tool->source == TOOL_NAMED && tool->library && tool->library->calls_sdk)
			return true;
	}
	return patient_is_on_amd_shim(patient) || host_of(patient).is_sdk;
}

/* The list as it should be written. */
static const char *mended_list(const struct patient *patient)
{
	const char *list = "";

	FOR_EACH (const struct tool, tool, patient->tools) {
		if (tool->source == TOOL_NAMED)
			list = phrase("%s%s:", list, tool->name);
	}
	return phrase("Put a colon, and nothing else, after each item: ROCP_TOOL_LIBRARIES=%s",
		      strchr(list, ' ') ? phrase_take(g_shell_quote(list)) : list);
}

static bool is_one_tool(const struct patient *patient, const char *item)
{
	FOR_EACH (const struct tool, tool, patient->tools) {
		if (tool->source == TOOL_NAMED && streq(tool->name, item))
			return true;
	}
	return false;
}

/* An item that is one tool and fails has had its own finding. */
static bool check_items(struct patient *patient, const char *list)
{
	char item[PATH_MAX];

	while (tool_list_next_sdk_item(&list, item, sizeof(item))) {
		const struct reason *held =
			patient_find_reason(patient, REASON_SDK_HELD_BACK, item);
		const bool is_path = strchr(item, '/') && !patient->has_foreign_root;

		if (is_one_tool(patient, item) ||
		    !tool_list_item_fails_in_sdk(is_path ? patient_path(patient, item) : item))
			continue;
		add_problem(
			patient, "tool-list-separator",
			"the SDK splits ROCP_TOOL_LIBRARIES at colons only, and aborts on commas, spaces and quotes",
			mended_list(patient))
			->logged = held ? phrase_of_reason(held) : NULL;
		return false;
	}
	return true;
}

static const struct library *expected_sdk(const struct patient *patient)
{
	const struct library *sdk = patient_sdk(patient);

	FOR_EACH (const struct tool, tool, patient->tools) {
		if (!sdk && tool->source == TOOL_NAMED && tool->library)
			sdk = other_sdk(loader_list(patient, tool->library)->libraries, NULL);
	}
	return sdk;
}

/*
 * Once dlsym shows the SDK any tool, as it does one that links it, the SDK takes every tool that is
 * loaded. And our shim loads the whole list before it starts the SDK.
 */
static bool is_found_anyway(const struct patient *patient, const struct tool *lost,
			    const struct library *sdk)
{
	if (!tool_is_mapped(patient, lost) && !patient_has_our_shim(patient))
		return false;
	FOR_EACH (const struct tool, tool, patient->tools) {
		if (!tool->library || tool->library->entry != ENTRY_EXPORTED)
			continue;
		if (library_needs(tool->library, sdk) || tool->source == TOOL_IN_PROGRAM ||
		    (tool->source != TOOL_NAMED && tool->state == TOOL_WITH_SDK))
			return true;
	}
	return false;
}

static void check_last_item(struct patient *patient, const char *list)
{
	const char *colon = strrchr(list, ':');
	const struct library *sdk = colon && colon[1] ? expected_sdk(patient) : NULL;
	const char *version = sdk ? library_version(sdk) : NULL;

	if (!sdk || (version && strverscmp(version, "1.1") >= 0))
		return;
	FOR_EACH (const struct tool, tool, patient->tools) {
		if (!streq(tool->name, colon + 1) || is_found_anyway(patient, tool, sdk))
			continue;
		finding_add(
			patient->findings, version ? SEVERITY_PROBLEM : SEVERITY_NOTE,
			"tool-list-last-item",
			phrase("SDK 1.0 loses the last item of ROCP_TOOL_LIBRARIES, %s, as no colon follows it",
			       tool_short_name(tool)),
			mended_list(patient));
	}
}

void check_sdk(struct patient *patient)
{
	const char *list =
		g_environ_getenv(patient->environment, setting_name(SETTING_TOOL_LIBRARIES));

	check_copies(patient);
	if (list && list_is_for_sdk(patient) && check_items(patient, list))
		check_last_item(patient, list);
}
