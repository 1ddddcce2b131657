/* The exported functions that lead to wrappers. For imports.c, with the loader standing still. */
#pragma once

#include "agent/imports.h"

/* Whether an export of an object that is still loaded leads to `wrapper`. */
bool bindings_have_wrapper(function_t wrapper);

/* Points the imports that are already bound at the wrappers added since the last call. */
void bindings_apply(void);

void bindings_forget_unloaded(void);
void bindings_undo(void);
