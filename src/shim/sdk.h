/* The hand-over to rocprofiler-sdk, or to whatever else defines its entry point. */
#pragma once

#include "shim/registry.h"

#define SDK_NAME "librocprofiler-sdk.so"
#define SDK_SYMBOL "rocprofiler_set_api_table"

enum sdk_load_result {
	SDK_LOADED,
	SDK_NOT_FOUND,
	SDK_HELD_BACK
};

/* Hold the guard, once; for the first three have the turn too. */

/* Loads the SDK, but sends it nothing before sdk_activate. */
enum sdk_load_result sdk_load(const struct settings *settings);
void sdk_activate(void);

/* Returns whether the SDK took the tables. */
bool sdk_deliver(struct entry *entry);

bool sdk_is_active(void);
bool sdk_has_accepted(void);
