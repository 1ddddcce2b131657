/* What keeps a tool's file from being loaded, or from being known for a tool. */
#include "base/anchor.h"
#include "base/finder.h"
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/loader.h"
#include "cli/doctor/spelling.h"

static const char *missing_remedy(const char *name)
{
	if (finder_name_matches(name, SHIM_NAME))
		return "Install the shim where the loader finds it, or start the program with `rocreg run`.";
	return phrase("Install %s, or add its folder to LD_LIBRARY_PATH.", name);
}

/* A runtime brings the shim before any tool is loaded. */
static bool will_be_there(const struct patient *patient, const struct library *library,
			  const char *name)
{
	return patient_find_library(patient, name) ||
	       (library->entry && library->file->kind == ELF_KIND_LIBRARY &&
		finder_name_matches(name, SHIM_NAME));
}

static struct finding *check_dependencies(struct patient *patient, const struct library *library)
{
	const struct dependencies *found = loader_list(patient, library);
	const char *missing = NULL;
	const char *first = NULL;

	FOR_EACH (const char, name, found->missing) {
		if (will_be_there(patient, library, name) || phrase_list_has(missing, name))
			continue;
		missing = phrase_append(missing, name);
		first = first ? first : name;
	}
	if (missing)
		return add_problem(patient, "missing-dependency",
				   phrase("%s needs %s, which the loader cannot find",
					  library_name(library), missing),
				   missing_remedy(first));
	if (found->error)
		return add_problem(
			patient, "missing-dependency",
			phrase("%s cannot be loaded: %s", library_name(library), found->error),
			"Put a copy of that library that fits first in LD_LIBRARY_PATH, or rebuild against the one you have.");
	return NULL;
}

static struct finding *check_file(struct patient *patient, const struct library *library)
{
	if (!library->file)
		return add_problem(
			patient, "unreadable-file", library->error->message,
			"Name the shared library itself, and copy or build it again if it is damaged.");
	if (!elf_file_is_native(library->file))
		return add_problem(
			patient, "wrong-architecture",
			phrase("%s is built for %s, and this machine is %s", library_name(library),
			       elf_file_architecture(library->file), elf_native_architecture()),
			phrase("Use a build of it for %s.", elf_native_architecture()));
	if (library->file->kind == ELF_KIND_OTHER)
		return add_problem(patient, "not-a-library",
				   phrase("%s is neither a shared library nor a program",
					  library_name(library)),
				   "Link it with -shared -fPIC, and name the result.");
	return check_dependencies(patient, library);
}

bool check_loadable(struct patient *patient, const struct library *library)
{
	return check_file(patient, library) != NULL;
}

/* dlsym also searches what a library links. */
static bool links_a_tool(const struct patient *patient, const struct library *library)
{
	FOR_EACH (const struct library, needed, loader_list(patient, library)->libraries) {
		if (needed->entry == ENTRY_EXPORTED)
			return true;
	}
	return false;
}

static struct finding *check_entry(struct patient *patient, const struct tool *tool)
{
	const struct library *library = tool->library;
	const char *name = library_name(library);

	switch (library->entry) {
	case ENTRY_HIDDEN:
		return add_problem(
			patient, "hidden-entry-point",
			phrase("%s has " TOOL_SYMBOL ", but hidden, so nothing can find it", name),
			"Declare it with __attribute__((visibility(\"default\"))), not static, and list it in any version script.");
	case ENTRY_MANGLED:
		return add_problem(patient, "mangled-entry-point",
				   phrase("%s has " TOOL_SYMBOL " only under the C++ name %s", name,
					  library->mangled_entry),
				   "Declare it extern \"C\".");
	case ENTRY_UNEXPORTED:
		return add_problem(
			patient, "unexported-entry-point",
			phrase("the program %s has " TOOL_SYMBOL ", but does not export it", name),
			"Link it with -rdynamic or -Wl,--export-dynamic-symbol=" TOOL_SYMBOL ".");
	case ENTRY_NONE:
		if (!library->file || library->starts_itself || links_a_tool(patient, library))
			return NULL;
		return add_problem(
			patient, "no-entry-point",
			phrase("%s is named as a tool, but does not export " TOOL_SYMBOL, name),
			"Name the tool's own library, or export that function from it, as extern \"C\" with default visibility.");
	default:
		return NULL;
	}
}

static struct finding *check_tool(struct patient *patient, const struct tool *tool)
{
	const char *variable = tool->source == TOOL_PRELOADED
				       ? "LD_PRELOAD"
				       : setting_name(SETTING_TOOL_LIBRARIES);
	const bool is_listed = tool->source == TOOL_NAMED || tool->source == TOOL_PRELOADED;
	const struct library *library = tool->library;
	struct finding *finding = NULL;

	/* The loader expands $ORIGIN and its kin. */
	if (!library && (!is_listed || patient->has_foreign_root || strchr(tool->name, '$')))
		return NULL;
	if (!library)
		return add_problem(patient, "missing-file",
				   phrase("%s, named in %s, %s", tool->name, variable,
					  strchr(tool->name, '/') ? "does not exist"
								  : "is not on the library path"),
				   spelling_remedy(patient, variable, tool->name));
	if (!tool_is_mapped(patient, tool))
		finding = check_file(patient, library);
	if (!finding && is_listed && library->file && library->file->kind == ELF_KIND_PROGRAM &&
	    library != patient->program)
		return add_problem(patient, "not-a-library",
				   phrase("%s, named in %s, is a program", tool->name, variable),
				   "Build the tool with -shared -fPIC, and name that library.");
	return finding ? finding : check_entry(patient, tool);
}

/* Whether the shim has loaded it and found its entry point, whatever its file looks like now. */
static bool has_proved_usable(const struct tool *tool)
{
	return tool->source == TOOL_SUBSCRIBED ||
	       (tool->reason && tool->reason->code != REASON_TOOL_UNLOADABLE &&
		tool->state != TOOL_WITH_SDK);
}

void check_tool_files(struct patient *patient)
{
	FOR_EACH (struct tool, tool, patient->tools) {
		struct finding *finding =
			has_proved_usable(tool) ? NULL : check_tool(patient, tool);

		if (!finding)
			continue;
		if (tool->state == TOOL_SKIPPED)
			finding->logged = phrase_of_reason(tool->reason);
		tool->state = TOOL_UNUSABLE;
	}
}
