/* Which runtimes are mapped, which have registered, and what is wrong with them. */
#include "cli/doctor/diagnosis.h"
#include "cli/parts.h"
#include "elf/intern.h"

struct term runtime_state_term(enum runtime_state state)
{
	static const struct term terms[] = {
		[RUNTIME_REGISTERED] = { "registered", "registered" },
		[RUNTIME_REGISTERED_WITH_AMD] = { "registered", "registered" },
		[RUNTIME_UNLOADED] = { "unloaded", "registered, then unloaded" },
		[RUNTIME_SILENT] = { "not-registered", "not registered" },
		[RUNTIME_LINKS_SHIM] = { "links-shim", "built with the shim" },
		[RUNTIME_WITHOUT_SHIM] = { "without-shim", "built without the shim" },
		[RUNTIME_WRAPPED] = { "wrapped",
				      "built without the shim, but within rocreg's reach" },
		[RUNTIME_UNREADABLE] = { "unknown", "its file cannot be read" },
	};

	return terms[state];
}

static struct runtime *runtime_get(struct patient *patient, const char *path)
{
	struct runtime *runtime;

	FOR_EACH (struct runtime, known, patient->runtimes) {
		if (streq(known->path, path))
			return known;
	}
	runtime = g_new(struct runtime, 1);
	*runtime = (struct runtime){ .path = intern(path) };
	g_ptr_array_add(patient->runtimes, runtime);
	return runtime;
}

static void note_registration(struct patient *patient, const struct reason *reason)
{
	const char *file = reason_text(reason, 2);
	const struct library *library = patient_find_library(patient, file);
	struct runtime *runtime = runtime_get(patient, library ? library->path : file);

	runtime->library = library;
	runtime->tables = phrase_append(runtime->tables, reason_text(reason, 1));
	runtime->state = library || !strchr(file, '/') ? RUNTIME_REGISTERED : RUNTIME_UNLOADED;
}

static enum runtime_state unregistered_state(const struct patient *patient,
					     const struct library *library)
{
	if (!library->file)
		return RUNTIME_UNREADABLE;
	if (!library->registers)
		return patient_find_library(patient, PART_AGENT) ? RUNTIME_WRAPPED
								 : RUNTIME_WITHOUT_SHIM;
	return patient_has_journal(patient) ? RUNTIME_SILENT : RUNTIME_LINKS_SHIM;
}

void runtimes_collect(struct patient *patient)
{
	FOR_EACH (const struct reason, reason, patient->journal) {
		if (reason->code == REASON_REGISTERED)
			note_registration(patient, reason);
	}
	FOR_EACH (const struct image, image, patient->images) {
		if (image->amd_tables)
			*runtime_get(patient, image->library->path) =
				(struct runtime){ image->library->path, image->library,
						  image->amd_tables, RUNTIME_REGISTERED_WITH_AMD };
	}
	FOR_EACH (const struct library, library, patient->libraries) {
		struct runtime *runtime =
			library_is_runtime(library) ? runtime_get(patient, library->path) : NULL;

		if (runtime && !runtime->tables) {
			runtime->library = library;
			runtime->state = unregistered_state(patient, library);
		}
	}
}

/* Such as HSA under HIP. Its calls are then missing from a trace that is otherwise whole. */
static bool only_serves_another(const struct patient *patient, const struct library *library)
{
	if (patient->program && library_needs(patient->program, library))
		return false;
	FOR_EACH (const struct library, other, patient->libraries) {
		if ((other->runtime || other->is_sdk) && library_needs(other, library))
			return true;
		if (library->is_legacy_roctx && other->registers &&
		    g_strcmp0(other->runtime, library->runtime) == 0)
			return true;
	}
	return false;
}

static void report_without_shim(struct patient *patient, const struct library *library)
{
	finding_add(
		patient->findings,
		only_serves_another(patient, library) ? SEVERITY_NOTE : SEVERITY_PROBLEM,
		"runtime-without-shim",
		phrase("%s is built without the shim, so no tool sees its calls",
		       library_name(library)),
		library->is_legacy_roctx
			? "Link or preload librocprofiler-sdk-roctx.so in its place, or use `rocreg trace`, which needs no shim."
			: "Use AMD's build of it, or `rocreg trace`, which needs no shim.");
}

void check_runtimes(struct patient *patient)
{
	if (patient_has_failed_to_load(patient) && patient->program)
		check_loadable(patient, patient->program);
	FOR_EACH (const struct library, library, patient->given) {
		if (!library->entry)
			check_loadable(patient, library);
	}
	FOR_EACH (const struct runtime, runtime, patient->runtimes) {
		if (runtime->state == RUNTIME_WITHOUT_SHIM)
			report_without_shim(patient, runtime->library);
	}
}
