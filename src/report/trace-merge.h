/* Puts several traces on one time line. */
#pragma once

#include "report/error.h"
#include "report/trace-summary.h"

/* Each input is a trace or a folder of raw records. With a NULL `output` it only sums them up. */
bool trace_merge(char **inputs, const char *output, struct trace_summary *summary, GError **error);
