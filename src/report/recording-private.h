#pragma once

#include "report/recording.h"

struct recording {
	char *folder;
	char *location;
	int folder_fd;                 /* what `folder` leads through, or -1 */
	struct session_header *header; /* mapped */
	GPtrArray *streams;
	GPtrArray *processes, *selected;
	GHashTable *functions;
};
