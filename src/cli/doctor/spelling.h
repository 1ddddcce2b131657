/* Guesses at what the user meant to type. */
#pragma once

#include "cli/doctor/patient.h"

/* The variable that `name` looks like a slip for, or null. */
const char *spelling_of_variable(const char *name);

/* A sentence on how to mend a path or bare name, in that variable, which leads to no file. */
const char *spelling_remedy(const struct patient *patient, const char *variable, const char *path);
