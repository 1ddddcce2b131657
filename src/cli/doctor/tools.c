/* Each tool, how it was found and what became of it. The journal has the last word. */
#include <unistd.h>

#include "base/finder.h"
#include "base/tool-list.h"
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/loader.h"
#include "elf/intern.h"

struct term tool_source_term(enum tool_source source)
{
	static const struct term terms[] = {
		[TOOL_NAMED] = { "named", "named in ROCP_TOOL_LIBRARIES" },
		[TOOL_PRELOADED] = { "preloaded", "named in LD_PRELOAD" },
		[TOOL_IN_PROGRAM] = { "program", "the program itself" },
		[TOOL_LOADED] = { "loaded", "among the loaded libraries" },
		[TOOL_GIVEN] = { "given", "given as a file" },
		[TOOL_SUBSCRIBED] = { "subscribed", "subscribed to the tables" },
		[TOOL_ASKED_FOR] = { "asked-for", "asked for while the program ran" },
	};

	return terms[source];
}

struct term tool_state_term(enum tool_state state)
{
	static const struct term terms[] = {
		[TOOL_UNKNOWN] = { "unknown", NULL },
		[TOOL_WAITING] = { "waiting", "not started, as no runtime has registered" },
		[TOOL_RUNNING] = { "started", "started" },
		[TOOL_FINISHED] = { "finalised", "started and finalised" },
		[TOOL_WITH_SDK] = { "with-sdk", "left to the SDK" },
		[TOOL_ATTACHED] = { "attached", "attached" },
		[TOOL_DETACHED] = { "detached", "attached earlier, and detached" },
		[TOOL_DECLINED] = { "declined", "declined" },
		[TOOL_IGNORED] = { "ignored", "ignored" },
		[TOOL_SKIPPED] = { "skipped", "skipped" },
		[TOOL_MISSED] = { "missed", "not started" },
		[TOOL_UNUSABLE] = { "unusable", "unusable" },
	};

	return terms[state];
}

const char *tool_path(const struct tool *tool)
{
	return tool->library ? tool->library->path : tool->name;
}

const char *tool_short_name(const struct tool *tool)
{
	return path_basename(tool->name);
}

bool tool_is_mapped(const struct patient *patient, const struct tool *tool)
{
	return patient->life != LIFE_FILES &&
	       g_ptr_array_find(patient->libraries, tool->library, NULL);
}

bool tool_is_wanted(const struct tool *tool)
{
	if (tool->state == TOOL_DETACHED)
		return false;
	if (tool->source == TOOL_NAMED || tool->source == TOOL_PRELOADED)
		return true;
	if (tool->source == TOOL_LOADED || tool->source == TOOL_GIVEN) {
		if (tool->library->is_framework || tool->state == TOOL_DECLINED)
			return false;
	}
	return tool->state != TOOL_IGNORED;
}

bool tools_any_wanted(const struct patient *patient)
{
	FOR_EACH (const struct tool, tool, patient->tools) {
		if (tool_is_wanted(tool))
			return true;
	}
	return false;
}

static struct tool *tool_get(struct patient *patient, const char *name,
			     const struct library *library, enum tool_source source)
{
	struct tool *tool;

	FOR_EACH (struct tool, known, patient->tools) {
		if (streq(known->name, name) || (library && streq(tool_path(known), library->path)))
			return known;
	}
	tool = g_new(struct tool, 1);
	*tool = (struct tool){ .name = intern(name), .library = library, .source = source };
	g_ptr_array_add(patient->tools, tool);
	return tool;
}

struct search {
	const struct patient *patient;
	const char *name;
	const char *path;
};

static bool take_file(struct search *search, const char *path)
{
	search->path = path ? patient_path(search->patient, path) : NULL;
	return path && access(search->path, F_OK) == 0;
}

/* The finder offers what is mapped in rocreg and what lies beside it; we want the patient's. */
static bool try_candidate(const char *candidate, enum finder_place place, void *data)
{
	struct search *search = data;

	if (place == FINDER_MAPPED || place == FINDER_OWN_FOLDER)
		return false;
	if (place != FINDER_LOADER)
		return take_file(search, candidate);
	FOR_EACH (const struct shim, shim, search->patient->shims) {
		const char *path = shim->library->path;

		if (take_file(search,
			      phrase("%.*s%s", (int)(path_basename(path) - path), path, candidate)))
			return true;
	}
	return take_file(search, loader_find(search->patient, candidate));
}

static const struct library *locate(const struct patient *patient, const char *name)
{
	const struct reason *found = patient_find_reason(patient, REASON_LIBRARY_FOUND, name);
	const struct library *mapped =
		patient_find_library(patient, found ? reason_text(found, 2) : name);
	struct search search = { patient, name, NULL };
	char **own_environment = environ;
	bool exists;

	if (mapped || patient->has_foreign_root)
		return mapped;
	/* The finder takes its hints from the environment. */
	environ = patient->environment;
	exists = finder_search(name, NULL, try_candidate, &search);
	environ = own_environment;
	return exists ? library_at(search.path) : NULL;
}

static bool add_named(const char *item, bool last_try, void *data)
{
	const struct library *library = locate(data, item);

	if (library || last_try)
		tool_get(data, item, library, TOOL_NAMED);
	return library != NULL;
}

/* A preloaded library that is not mapped has failed, and may have been meant as a tool. */
static void add_preloaded(struct patient *patient)
{
	struct span list = span_of(g_environ_getenv(patient->first_environment, "LD_PRELOAD"));
	struct span item;

	while (span_next_item(&list, ": ", &item)) {
		const char *name = phrase_of_span(item);
		const struct library *library = locate(patient, name);
		const struct elf_file *file = library ? library->file : NULL;

		if (strchr(name, '$') || (!library && patient->has_foreign_root))
			continue;
		if ((library && library->entry) ||
		    (!patient_find_library(patient, name) && (!file || !elf_file_is_native(file))))
			tool_get(patient, name, library, TOOL_PRELOADED);
	}
}

static void add_mapped(struct patient *patient)
{
	FOR_EACH (const struct library, library, patient->libraries) {
		if (!library->entry)
			continue;
		tool_get(patient, library->path, library,
			 library == patient->program                       ? TOOL_IN_PROGRAM
			 : g_ptr_array_find(patient->given, library, NULL) ? TOOL_GIVEN
									   : TOOL_LOADED);
	}
}

/* The journal counts a repeated decision in its first record. */
static bool is_attached(const struct patient *patient, const struct reason *attached)
{
	const struct reason *detached =
		patient_find_reason(patient, REASON_DETACHED, reason_text(attached, 1));

	return !detached || detached->count < attached->count;
}

static enum tool_state state_after(const struct patient *patient, const struct reason *reason)
{
	switch (reason->code) {
	case REASON_ATTACHED:
		return is_attached(patient, reason) ? TOOL_ATTACHED : TOOL_DETACHED;
	case REASON_TOOL_IGNORED:
		return TOOL_IGNORED;
	case REASON_TOOL_UNLOADABLE:
	case REASON_TOOL_NEEDS_SDK:
	case REASON_TOOL_AFTER_SDK:
		return TOOL_SKIPPED;
	case REASON_TOOL_LEFT_TO_SDK:
		return TOOL_WITH_SDK;
	case REASON_TOOL_DECLINED:
		return TOOL_DECLINED;
	case REASON_TOOL_STARTED:
		return TOOL_RUNNING;
	case REASON_TOOL_FINALIZED:
		return TOOL_FINISHED;
	default:
		return TOOL_UNKNOWN;
	}
}

static void apply_reason(struct patient *patient, const struct reason *reason)
{
	const enum tool_state state = state_after(patient, reason);
	const char *name = reason_text(reason, reason->code == REASON_DELIVERED ? 2 : 1);
	const struct library *library = patient_find_library(patient, name);
	struct tool *tool;

	if (reason->code == REASON_DELIVERED && library && !library->is_sdk) {
		tool = tool_get(patient, library->path, library, TOOL_SUBSCRIBED);
		if (tool->state == TOOL_UNKNOWN)
			tool->state = TOOL_RUNNING;
	} else if (state != TOOL_UNKNOWN) {
		tool = tool_get(patient, name, library, TOOL_ASKED_FOR);
		/* Each detach finalises it, and the next attach starts it again. */
		if (tool->state == TOOL_ATTACHED || tool->state == TOOL_DETACHED)
			return;
		tool->state = state;
		tool->reason = reason;
		if (reason->code == REASON_ATTACHED && tool->source == TOOL_LOADED)
			tool->source = TOOL_ASKED_FOR;
	}
}

/* For a tool of which the journal says nothing. */
static enum tool_state presumed_state(const struct patient *patient, const struct tool *tool)
{
	const bool sdk_runs = patient_find_reason(patient, REASON_SDK_STARTED, NULL) != NULL;

	if (!patient_is_on_amd_shim(patient) &&
	    settings_ignore(&patient->settings, tool_path(tool)))
		return TOOL_IGNORED;
	if (!patient_has_journal(patient) ||
	    (tool->library && tool->library->entry == ENTRY_FOR_ATTACH))
		return TOOL_UNKNOWN;
	/* An attach leaves its tools loaded even when it fails. */
	if (tool->source == TOOL_LOADED && patient_has_met_attacher(patient))
		return TOOL_UNKNOWN;
	if (sdk_runs && tool->library && tool->library->starts_itself)
		return TOOL_WITH_SDK;
	return patient_find_reason(patient, REASON_REGISTERED, NULL) ? TOOL_MISSED : TOOL_WAITING;
}

void tools_collect(struct patient *patient)
{
	tool_list_walk(patient->settings.value[SETTING_TOOL_LIBRARIES], add_named, patient);
	add_preloaded(patient);
	add_mapped(patient);
	FOR_EACH (const struct reason, reason, patient->journal)
		apply_reason(patient, reason);
	FOR_EACH (struct tool, tool, patient->tools) {
		if (tool->state == TOOL_UNKNOWN)
			tool->state = presumed_state(patient, tool);
	}
}
