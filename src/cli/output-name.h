/* What -o says: the ending picks the format, %p is a PID, %r a rank, and %% a percent sign. */
#pragma once

#include "report/error.h"

/*
 * Checks the name before anything runs: its escapes, that its folder can be written to, and that it
 * has one of the `endings` (such as ".json", in any case; the list ends with NULL). Returns the
 * position of that ending, or -1. A device or pipe gets the first.
 */
int output_name_check(const char *pattern, const char *const *endings, GError **error);

/*
 * The path for a process; `rank` is -1 if it has none. Where each rank runs a rocreg of its own and
 * the pattern would have them all write one file, ".RANK" goes before the ending.
 */
char *output_name_expand(const char *pattern, int pid, int rank);
