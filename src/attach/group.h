/* One attach to a process, or to it and its descendants, with a result for each. */
#pragma once

#include "attach/attachment.h"

struct group_member {
	int pid;
	struct attachment *attachment; /* null if it was skipped, or failed, or has been detached */
	GError *error;                 /* why */
};

struct group {
	struct group_member *members;
	size_t count;
};

struct group *group_attach(int pid, bool with_descendants, const struct attach_order *order);

/* A process without the shim, such as a shell or mpirun, is no failure among others. */
bool group_member_is_skipped(const struct group *group, const struct group_member *member);

size_t group_count_attached(const struct group *group);

/* Detaches all, and replaces each one's error with the outcome. Returns whether all went well. */
bool group_detach(struct group *group);

void group_free(struct group *group);
