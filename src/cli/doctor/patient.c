#include "cli/doctor/patient.h"

#include <stdlib.h>
#include <unistd.h>

#include "elf/intern.h"

struct patient *patient_new(void)
{
	struct patient *patient = g_new0(struct patient, 1);

	patient->libraries = g_ptr_array_new();
	patient->given = g_ptr_array_new();
	patient->shims = g_ptr_array_new_with_free_func(g_free);
	patient->images = g_ptr_array_new_with_free_func(g_free);
	patient->journal = g_ptr_array_new_with_free_func(g_free);
	patient->runtimes = g_ptr_array_new_with_free_func(g_free);
	patient->tools = g_ptr_array_new_with_free_func(g_free);
	patient->findings = g_ptr_array_new_with_free_func(g_free);
	return patient;
}

void patient_free(void *data)
{
	struct patient *patient = data;

	if (!patient)
		return;
	g_strfreev(patient->first_environment);
	g_strfreev(patient->environment);
	g_ptr_array_unref(patient->libraries);
	g_ptr_array_unref(patient->given);
	g_ptr_array_unref(patient->shims);
	g_ptr_array_unref(patient->images);
	g_ptr_array_unref(patient->journal);
	g_ptr_array_unref(patient->runtimes);
	g_ptr_array_unref(patient->tools);
	g_ptr_array_unref(patient->findings);
	g_free(patient);
}

void patient_set_environment(struct patient *patient, char **first, char **now)
{
	patient->first_environment = first;
	patient->environment = now ? now : g_strdupv(first);
	settings_parse(&patient->settings, patient->environment);
}

struct shim *patient_add_library(struct patient *patient, const struct library *library)
{
	struct shim *shim;

	if (g_ptr_array_find(patient->libraries, library, NULL))
		return NULL;
	g_ptr_array_add(patient->libraries, (void *)library);
	if (!library->shim)
		return NULL;
	shim = g_new(struct shim, 1);
	*shim = (struct shim){ library, library->shim == SHIM_OURS, library_version(library) };
	g_ptr_array_add(patient->shims, shim);
	return shim;
}

const char *patient_path(const struct patient *patient, const char *path)
{
	if (g_path_is_absolute(path))
		return intern(path);
	return phrase_take(g_build_filename(patient->folder, path, NULL));
}

/* Whether a relative path may have led to the library from a working folder that is now unknown. */
static bool may_lead_to(const char *path, const struct library *library)
{
	g_autofree char *from_root = g_canonicalize_filename(path, "/");
	g_autofree char *named_folder = g_path_get_dirname(from_root);
	g_autofree char *folder = g_path_get_dirname(library->path);

	return library_answers_to(library, path_basename(path)) &&
	       (streq(named_folder, "/") || g_str_has_suffix(folder, named_folder));
}

const struct library *patient_find_library(const struct patient *patient, const char *name)
{
	const char *real = strchr(name, '/') && !patient->has_foreign_root
				   ? phrase_take(realpath(patient_path(patient, name), NULL))
				   : NULL;

	FOR_EACH (const struct library, library, patient->libraries) {
		if (library->path == real || streq(library->path, name))
			return library;
	}
	if (real || (name[0] == '/' && !patient->has_foreign_root))
		return NULL;

	FOR_EACH (const struct library, library, patient->libraries) {
		if (name[0] == '/' ? library_answers_to(library, path_basename(name))
				   : may_lead_to(name, library))
			return library;
	}
	return NULL;
}

const struct reason *patient_find_reason(const struct patient *patient, enum reason_code code,
					 const char *text)
{
	FOR_EACH (const struct reason, reason, patient->journal) {
		if (reason->code == code && (!text || streq(reason_text(reason, 1), text)))
			return reason;
	}
	return NULL;
}

const char *patient_setting(const struct patient *patient, enum setting setting)
{
	struct span value = patient->settings.value[setting];

	return value.length ? phrase_of_span(value) : NULL;
}

bool patient_flag(const struct patient *patient, enum setting setting, bool fallback)
{
	const char *raw = g_environ_getenv(patient->environment, setting_name(setting));
	int flag = settings_parse_flag(patient->settings.value[setting]);

	/* AMD's trims nothing, and takes all words but these for true. */
	if (raw && *raw && patient_is_on_amd_shim(patient))
		return raw[strspn(raw, "0")] &&
		       span_find_word(span_of(raw), "off false no n f") < 0;
	return flag < 0 ? fallback : flag;
}

bool patient_has_changed(const struct patient *patient, const char *variable)
{
	return g_strcmp0(g_environ_getenv(patient->first_environment, variable),
			 g_environ_getenv(patient->environment, variable)) != 0;
}

const struct library *patient_sdk(const struct patient *patient)
{
	FOR_EACH (const struct library, library, patient->libraries) {
		if (library->is_sdk)
			return library;
	}
	return NULL;
}

bool patient_seems_to_run_sdk(const struct patient *patient)
{
	return patient_sdk(patient) && (patient->amd_shim_has_sdk || !patient->amd_shim_has_tables);
}

bool patient_has_runtime(const struct patient *patient)
{
	FOR_EACH (const struct library, library, patient->libraries) {
		if (library_is_runtime(library))
			return true;
	}
	return patient_find_reason(patient, REASON_REGISTERED, NULL) != NULL;
}

/* That is the status with which the loader gives up. */
bool patient_has_failed_to_load(const struct patient *patient)
{
	return patient->life == LIFE_EXITED && patient->status == 127;
}

bool patient_has_met_attacher(const struct patient *patient)
{
	return patient_find_reason(patient, REASON_ATTACHED, NULL) ||
	       patient_find_reason(patient, REASON_ATTACH_REFUSED, NULL);
}

bool patient_has_our_shim(const struct patient *patient)
{
	FOR_EACH (const struct shim, shim, patient->shims) {
		if (shim->is_ours)
			return true;
	}
	return false;
}

bool patient_is_on_amd_shim(const struct patient *patient)
{
	return patient->shims->len > 0 && !patient_has_our_shim(patient);
}

bool patient_has_journal(const struct patient *patient)
{
	if (patient->life == LIFE_FILES || patient->memory_error)
		return false;
	FOR_EACH (const struct shim, shim, patient->shims) {
		if (!shim->is_ours && patient->journal->len == 0)
			return false;
	}
	return true;
}

const char *patient_fingerprint(const struct patient *patient)
{
	GString *text = g_string_new(NULL);

	FOR_EACH (const struct library, library, patient->libraries) {
		if (library_matters(library))
			g_string_append_printf(text, "%s\n", library->path);
	}
	FOR_EACH (const struct image, image, patient->images)
		g_string_append(text, image->amd_tables ? image->amd_tables : "");
	FOR_EACH (const struct reason, reason, patient->journal)
		g_string_append_printf(text, "%d %u\n", reason->code, reason->count);
	for (char **entry = patient->environment; *entry; entry++) {
		if (g_ascii_strncasecmp(*entry, "ROC", 3) == 0 ||
		    starts_with(*entry, "LD_PRELOAD="))
			g_string_append_printf(text, "%s\n", *entry);
	}
	return phrase_take(g_string_free(text, FALSE));
}

const char *patient_describe_life(const struct patient *patient)
{
	switch (patient->life) {
	case LIFE_EXITED:
		return phrase("exited with status %d", patient->status);
	case LIFE_KILLED:
		return phrase("was killed by signal %d (%s)", patient->status,
			      g_strsignal(patient->status));
	case LIFE_REPLACED:
		return "replaced itself by exec";
	case LIFE_GONE:
		return "has ended";
	default:
		return "is running";
	}
}
