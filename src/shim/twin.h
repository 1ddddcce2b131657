/*
 * A wheel's copy of the shim and the system's may be loaded together. The one that was loaded
 * first, which never changes, keeps the registry; the others pass their calls to it.
 */
#pragma once

#include "base/symbols.h"

/* The scan for tools shows each object here, in load order, which saves a second scan. */
void twin_consider(const struct symbols *symbols);

bool twin_is_first(void);

/* That export of the first copy, or null if we are the first. */
void *twin_function(const char *name);
