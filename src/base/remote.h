/*
 * Reads another process without stopping it. That takes the right to ptrace it.
 * Failures are negative errno values.
 */
#pragma once

#include "base/anchor.h"
#include "base/maps.h"
#include "base/reasons.h"

/* Reads all `size` bytes, or fails. */
int remote_read(pid_t pid, const void *address, void *buffer, size_t size);

/*
 * Looks for the anchor in one mapping. Fields that the target's build lacks are zero.
 * Returns -ENOENT if it is not there, as in AMD's library.
 */
int remote_find_anchor(pid_t pid, const struct mapping *mapping, struct anchor *anchor);

/* Visits a copy of each record in the journal whose code this build knows, oldest first. */
int remote_walk_reasons(pid_t pid, const struct anchor *anchor,
			void (*visit)(const struct reason *reason, void *data), void *data);
