/*
 * A wheel's copy of the shim and the system's may be loaded together. The one that was loaded
 * first, which never changes, keeps the registry; the others pass their calls to it.
 */
#pragma once

#include <stdbool.h>

bool twin_is_first(void);

/* That export of the first copy, or null if we are the first. */
void *twin_function(const char *name);
