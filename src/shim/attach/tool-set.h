/* The tools that one attach brings. */
#pragma once

#include "shim/attach/session.h"
#include "shim/discovery.h"

struct tool_set {
	struct tool *members[16];
	size_t count;
	bool needs_sdk; /* one of them does, so all take AMD's route */
};

/* Loads every tool of the list, or says why not. Have the turn, and hold the guard once. */
bool tool_set_load(struct tool_set *set, const char *list, const struct session_request *request,
		   struct attach_reply *reply);
