/* What the loader would find for a patient, with its LD_LIBRARY_PATH and working folder. */
#pragma once

#include "cli/doctor/patient.h"

struct dependencies {
	GPtrArray *libraries; /* all that it links, directly or not */
	GPtrArray *missing;   /* the names that are not found */
	const char *error;    /* any other complaint, or null */
};

/* The result is kept for good. */
const struct dependencies *loader_list(const struct patient *patient,
				       const struct library *library);

/* The file that dlopen would take for a bare name, or null. */
const char *loader_find(const struct patient *patient, const char *name);
