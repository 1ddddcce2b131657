/* The names that runtimes register under, their instances, and their files. Hold the guard. */
#pragma once

#include <stdint.h>

#include "base/settings.h"
#include "shim/shim.h"

enum {
	API_HSA = 0,
	API_ROCTX = 2,
	API_ROCATTACH = 7
};

/* Never freed: the SDK keeps pointers to `name`. */
struct api {
	struct api *next;
	uint64_t instances;
	uint32_t index;
	char name[];
};

status_t apis_get(const char *name, const struct settings *settings, struct api **api);

uint64_t api_handle(const struct api *api, uint64_t instance);

/* Whether secure mode believes that the file at `path` is this runtime. */
bool api_accepts_file(const struct api *api, const char *path);
