#pragma once

#include <rocprofiler-register/tool-protocol.h>

/* Loads the agent into this process, once, as an attach would. Gives its attach and detach. */
const rocprofiler_tool_configure_attach_result_t *agent_get(void);
