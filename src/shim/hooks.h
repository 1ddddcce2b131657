/* Chains of wrappers on the slots of dispatch tables. Callers through a slot take no lock. */
#pragma once

#include "shim/discovery.h"

status_t hooks_add(void *slot, rocprofiler_register_function_t wrapper,
		   const rocprofiler_register_hook_t **result);
status_t hooks_remove(const rocprofiler_register_hook_t *public);
void hooks_remove_owned_by(const struct tool *tool);
