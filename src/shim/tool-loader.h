/* Loads, pins and vets tools. Hold the guard, once; but for tool_is_ignored, have the turn. */
#pragma once

#include "base/finder.h"
#include "base/settings.h"
#include "shim/discovery.h"

bool tool_is_ignored(struct tool *tool, const struct settings *settings);

/* Whether ROCP_TOOL_LIBRARIES names a tool, and has changed since it was last dealt with. */
bool tool_loader_list_is_new(const struct settings *settings);

/* The two ways to deal with it. Loaded tools get a rank; failures, a warning. */
void tool_loader_load_list(const struct settings *settings);
void tool_loader_leave_list_to_sdk(const struct settings *settings);

/* The list is an attacher's, and none of the hosts' business. */
void tool_loader_note_attach_list(const struct settings *settings);

/* Loads and pins a tool. On failure `request` has the reason. */
struct tool *tool_loader_open(struct finder_request *request);

/* Returns false if the tool has been unloaded meanwhile. */
bool tool_loader_pin(struct tool *tool);

bool tool_loader_links_sdk(const struct tool *tool);

/* The first function that a pinned tool imports from the SDK or, then `*missing`, from nowhere. */
const char *tool_loader_sdk_import(const struct tool *tool, bool *missing);

/* object_symbol, with the guard let go meanwhile. */
void *unguarded_symbol(void *handle, const char *name);

/* Whether a pinned tool can run on the built-in host. If not, records why. */
bool tool_loader_runs_without_sdk(struct tool *tool, bool sdk_has_chosen);
