/*
 * A process that finds no recording has either outlived rocreg, or has a /tmp of its own. It can
 * tell which by whether the folder above the recording is the one that rocreg saw.
 */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

struct place {
	char text[sizeof("18446744073709551615:18446744073709551615")];
};

/* Empty if that folder is gone too. */
static inline struct place place_of_recording(const char *folder)
{
	const char *slash = strrchr(folder, '/');
	struct stat status;
	char parent[PATH_MAX];
	struct place place = { "" };

	snprintf(parent, sizeof(parent), "%.*s", slash ? (int)(slash - folder) + 1 : 0, folder);
	if (stat(parent, &status) == 0)
		snprintf(place.text, sizeof(place.text), "%ju:%ju", (uintmax_t)status.st_dev,
			 (uintmax_t)status.st_ino);
	return place;
}
