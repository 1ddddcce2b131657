/* Reads back the traces that rocreg wrote, also after a JSON tool has reformatted them. */
#pragma once

#include "report/mapped.h"
#include "report/trace-records.h"

/* `name` is for messages. For bytes that are not from a file, leave `input->file` NULL. */
bool trace_json_origin(struct mapped *input, const char *name, uint64_t *origin_ns, GError **error);
bool trace_add_json(const struct trace_sink *sink, struct mapped *input, const char *name,
		    GError **error);
