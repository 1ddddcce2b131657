/* Reads a text file by lines, as any editor has saved it. */
#pragma once

#include "report/error.h"

/* Gets each line that is not blank, trimmed, and may change it. */
typedef bool lines_take_fn(char *line, void *data, GError **error);

/* Stops at the first failure, whose message then begins with the number of the line. */
bool lines_read(const char *bytes, size_t size, lines_take_fn *take, void *data, GError **error);

/* Passes over a byte order mark. */
const char *lines_start(const char *bytes, size_t size);
