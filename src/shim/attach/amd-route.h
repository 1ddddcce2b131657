/* Attaching a tool that needs rocprofiler-sdk, which then does the work. Hold the guard, once. */
#pragma once

#include "shim/attach/tool-set.h"
#include "shim/registry.h"

/* Shows an HSA table to AMD's attach library, if the process opted in. Have the turn. */
void amd_route_offer_hsa(struct entry *entry);

/* Names the tools in the environment, and starts the SDK. Have the turn. */
bool amd_route_prepare(const struct tool_set *set, struct attach_reply *reply);

/* Once the SDK has the tables. Do not have the turn: the SDK may call invoke_all. */
bool amd_route_attach(const struct tool_set *set, struct attach_reply *reply);
void amd_route_detach(const struct tool_set *set);
