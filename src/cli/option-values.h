/* Values that several commands take, as people type them. `option` is for the message. */
#pragma once

#include "report/error.h"

/* Decimal, also with zeros in front, which GLib's own options take for octal. Null changes nothing.
 */
bool option_parse_count(const char *option, const char *text, guint32 low, guint32 high,
			guint32 *count, GError **error);

bool option_parse_pid(const char *option, const char *text, int *pid, GError **error);

/* A length of time above zero, in any unit. A comma does for the decimal point. */
bool option_parse_time(const char *option, const char *text, double *time, GError **error);
