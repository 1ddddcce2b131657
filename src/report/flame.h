/* The flame graph page. It holds the whole profile, which can be read back. */
#pragma once

#include "report/error.h"
#include "report/profile.h"

GString *flame_render(const struct profile *profile);
struct profile *flame_parse(const char *bytes, size_t size, GError **error);
