/* Folded stacks: a line for each stack, as in "thread;main;work 12". */
#pragma once

#include "report/error.h"
#include "report/profile.h"

GString *folded_render(const struct profile *profile);

/* The first frame of each line becomes a thread. */
struct profile *folded_parse(const char *bytes, size_t size, GError **error);
