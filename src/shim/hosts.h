/* Decides who runs each tool: rocprofiler-sdk or the built-in host. Hold the guard, once. */
#pragma once

#include "base/settings.h"

/* Whether a registration has anything to do beyond being stored. */
bool hosts_have_work(const struct settings *settings);

/* Have the turn for these two. */

/* Starts whatever the settings and the tools that have appeared call for. */
void hosts_update(void);

/* Call after each delivery to the SDK, which picks its tools during the first. */
void hosts_note_sdk_delivery(void);
