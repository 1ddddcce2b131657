/* Finds the files that came with this rocreg, in the build tree or wherever it is installed. */
#pragma once

#include "report/error.h"

#define PART_SHIM "librocprofiler-register.so.0"
#define PART_AGENT "librocreg-agent.so"

/* The absolute path of one of our libraries, or NULL. */
char *part_find(const char *name, GError **error);
