/* The tool libraries that -t names. */
#pragma once

#include "report/error.h"

/*
 * Finds and checks each without loading it; an argument may be a list. Returns a value for
 * ROCP_TOOL_LIBRARIES that every SDK reads right: absolute paths, each with a colon after it.
 * With `for_attach`, rocprofiler_configure_attach alone makes a tool.
 */
char *tools_resolve(char **arguments, bool for_attach, GError **error);
