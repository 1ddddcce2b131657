#pragma once

#include "report/recording.h"

struct recording {
	char *folder;
	struct session_header *header; /* mapped */
	GPtrArray *streams;            /* oldest first */
	GPtrArray *processes;
	GHashTable *functions;
};
