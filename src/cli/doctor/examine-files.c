#include "cli/doctor/examine.h"
#include "cli/doctor/loader.h"

struct patient *examine_files(GPtrArray *libraries)
{
	struct patient *patient = patient_new();

	patient->life = LIFE_FILES;
	patient->folder = phrase_take(g_get_current_dir());
	patient_set_environment(patient, g_get_environ(), NULL);
	FOR_EACH (const struct library, library, libraries) {
		if (g_ptr_array_find(patient->given, library, NULL))
			continue;
		g_ptr_array_add(patient->given, (void *)library);
		patient_add_library(patient, library);
	}
	FOR_EACH (const struct library, library, patient->given) {
		FOR_EACH (const struct library, needed, loader_list(patient, library)->libraries) {
			/* The loader takes one library of each name. */
			if (!needed->file || !needed->file->soname ||
			    !patient_find_library(patient, needed->file->soname))
				patient_add_library(patient, needed);
		}
	}
	return patient;
}
