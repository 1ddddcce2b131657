/* Which code may be a candidate, and why other code may not. */
#pragma once

#include "causal/match.h"
#include "elf/debuginfo.h"
#include "report/error.h"

/* Lists of names and globs, as the options give them. Each is null or ends with NULL. */
struct scope {
	char **functions, **sources, **binaries;
	char **excluded_functions, **excluded_sources, **excluded_binaries;
	char **lines; /* FILE:LINE */
	gboolean by_line;
};

/* Splits items at commas, trims them, demangles names, and checks `lines`. */
bool scope_prepare(struct scope *scope, GError **error);
void scope_clear(struct scope *scope);

bool scope_wants_functions(const struct scope *scope);
bool scope_wants_lines(const struct scope *scope);

/* Whether the user has given this candidate by name, not by a glob. */
bool scope_names(const struct scope *scope, const char *name);

/* Whether any code in this binary could be a candidate. */
bool scope_enters_binary(const struct scope *scope, const char *path);

/*
 * Each gives the reason for leaving something out, or null. `frames` is a result of
 * debuginfo_lookup(), and `index` the frame in question.
 */
const char *scope_check_binary(const struct scope *scope, const char *path);
const char *scope_check_call(const struct scope *scope, const char *name);
const char *scope_check_function(const struct scope *scope, const char *binary,
				 const GArray *frames, guint index);
const char *scope_check_line(const struct scope *scope, const char *binary, const GArray *frames,
			     guint index);

/* "FILE:LINE", interned; or null if the frame has no line. */
const char *frame_line_name(const struct source_frame *frame);
