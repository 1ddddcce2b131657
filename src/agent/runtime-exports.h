/* Wraps the exported functions of runtimes that were built without the shim. */
#pragma once

#include <stdbool.h>

void runtime_exports_wrap(void);

/* Whether `address` is in a runtime's library, built with the shim or without. */
bool runtime_library_holds(const void *address);
