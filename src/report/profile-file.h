/* Profiles on disk. The ending of a name picks the format. */
#pragma once

#include "report/error.h"
#include "report/profile.h"

#define PROFILE_ENDINGS ".folded", ".html"

bool profile_save(const struct profile *profile, const char *path, GError **error);

/* Reads the files or folders of raw records, whose list ends with null, into one profile. */
struct profile *profile_load(char **paths, GError **error);
