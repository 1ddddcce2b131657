/* Values that several commands take, as people type them. `option` is for the message. */
#pragma once

#include "report/error.h"

bool option_parse_pid(const char *option, const char *text, int *pid, GError **error);

/* A length of time above zero, in any unit. A comma does for the decimal point. */
bool option_parse_time(const char *option, const char *text, double *time, GError **error);
