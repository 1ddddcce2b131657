/* Runs tools by the SDK's protocol where there is no SDK to do it. Hold the guard, once. */
#pragma once

#include "shim/discovery.h"

/* Have the turn for the first four. */

/* Gives a pinned tool the next priority, or its old one. One that is initialised stays as it is. */
void builtin_host_admit(struct tool *tool);

/* Configures all newly admitted tools, then initialises them. */
void builtin_host_start(void);

/* Returns false for a tool that runs already, and could not be told of an attach. */
bool builtin_host_prepare_attach(struct tool *tool);

/* For a started tool. Returns null, or the name of its callback that failed with `*result`. */
const char *builtin_host_attach(struct tool *tool, int *result);

/* Undoes as much of an attach as has happened. A tool that cannot detach is finalised instead. */
void builtin_host_detach(struct tool *tool);

/* The same without calling the tool, for a forked child. */
void builtin_host_abandon(struct tool *tool);

/* Removes the subscriptions and hooks of a tool, whoever runs it. */
void tool_silence(const struct tool *tool);

bool builtin_host_is_empty(void);
bool builtin_host_is_running(void);

/* Whether `address` lies in a tool that was admitted. */
bool builtin_host_has(const void *address);
