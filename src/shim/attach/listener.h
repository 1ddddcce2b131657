/* The parked thread of a process that opted in with ROCP_TOOL_ATTACH=1. It needs no ptrace. */
#pragma once

#include "base/settings.h"

bool attach_is_opted_in(const struct settings *settings);

/* Starts it, unless it runs already. */
void listener_start(void);

/* Gives a forked child a listener of its own, if its parent had one. */
void listener_after_fork(void);
