/* The callbacks that want every table, in order of subscription. */
#pragma once

#include "shim/discovery.h"
#include "shim/registry.h"

status_t subscribers_add(rocprofiler_register_table_cb_t callback, void *data);
status_t subscribers_remove(rocprofiler_register_table_cb_t callback, void *data);

/* Hold the guard for the rest. */

void subscribers_remove_owned_by(const struct tool *tool);

/* What a tool subscribed while it started is remembered: it does not start again after a detach. */
void subscribers_remember(struct tool *tool); /* all that it has now, for a tool of the SDK's */
void subscribers_revive(struct tool *tool);
void subscribers_forget(const struct tool *tool);

bool subscribers_lack(const struct entry *entry);

/* Calls the first subscriber that lacks `entry`, if there is one. Have the turn. */
bool subscribers_deliver_next(struct entry *entry);
