/* Reads through a file of any size in little memory. */
#pragma once

#include "report/error.h"

struct mapped {
	GMappedFile *file;
	const char *start, *end;
	const char *released;
};

bool mapped_open(struct mapped *mapped, const char *path, GError **error);
void mapped_close(struct mapped *mapped);

/* Says that reading has reached `position`, so that what lies before need not stay in memory. */
void mapped_advance(struct mapped *mapped, const char *position);
