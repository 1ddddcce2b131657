/* What every part of the shim shares. */
#pragma once

#include <rocprofiler-register/tool.h>

#include "base/macro.h"

typedef rocprofiler_register_error_code_t status_t;

/* One call of rocprofiler_register_library_api_table. */
struct registration {
	const char *name;
	const void *import_function;
	const void *caller;
	uint32_t version;
	void **tables;
	uint64_t count;
};
