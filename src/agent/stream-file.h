/*
 * The files behind a lane's stream. Each is opened anew for each use, as a program may close or
 * reuse any descriptor. These return 0 or a negative errno value, and may change errno.
 */
#pragma once

#include <stdbool.h>

#include "agent/format.h"

struct stream_file {
	struct stream_header *header; /* mapped, with the buffer behind it; null if there is none */
	uint32_t buffer_size;
	uint32_t number;     /* among those of its process */
	void *small, *large; /* its mappings, which both stay until the session ends */
};

/* Begins a small stream. */
int stream_file_create(struct stream_file *file);

/* Makes room for any record: a small stream moves to a file of its own, and a large one flushes. */
int stream_file_make_room(struct stream_file *file);

/* For another thread. Unless the writer is known to be done, it is left memory to write to. */
void stream_file_close(const struct stream_file *file, bool writer_is_done);
