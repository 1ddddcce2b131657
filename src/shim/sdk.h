/* The hand-over to rocprofiler-sdk, or to whatever else defines its entry point. */
#pragma once

#include "shim/registry.h"

#define SDK_NAME "librocprofiler-sdk.so"
#define SDK_SYMBOL "rocprofiler_set_api_table"

enum sdk_start_result {
	SDK_STARTED,
	SDK_NOT_FOUND,
	SDK_HELD_BACK
};

/* Hold the guard, once; for sdk_start and sdk_deliver have the turn too. */

enum sdk_start_result sdk_start(const struct settings *settings);

/* Returns whether the SDK took the tables. */
bool sdk_deliver(struct entry *entry);

bool sdk_is_active(void);
bool sdk_has_accepted(void);
