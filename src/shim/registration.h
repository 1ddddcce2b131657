/* One registration, from its arguments to its result. */
#pragma once

#include "shim/shim.h"

status_t registration_submit(const struct registration *registration,
			     rocprofiler_register_library_indentifier_t *id);
