/* Runs tools by the SDK's protocol where there is no SDK to do it. Hold the guard, once. */
#pragma once

#include "shim/discovery.h"

/* Have the turn for these two. */

/* Gives a pinned tool the next priority. */
void builtin_host_admit(struct tool *tool);

/* Configures all newly admitted tools, then initialises them. */
void builtin_host_start(void);

bool builtin_host_is_empty(void);
bool builtin_host_is_running(void);

/* Whether `address` lies in a tool that was admitted. */
bool builtin_host_has(const void *address);
