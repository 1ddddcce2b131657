/* One stream. Its writer may be dead or still at work. */
#pragma once

#include "report/decoder.h"
#include "report/mapped.h"

struct stream {
	char *path;
	struct stream_header header;
	struct record_process *process;
	bool is_small;
	uint32_t number; /* of a small one */

	/* While it is open. */
	struct decoder decoder;
	struct mapped mapped;
	char *buffered; /* a copy of the records that were not flushed */
	bool in_buffer;
};

/* Adds the streams in a folder, but not those that their writers never got to use. */
bool streams_scan(const char *folder, GPtrArray *streams, GError **error);
void stream_free(struct stream *stream);

bool stream_open(struct stream *stream, const struct decoder_context *context, GError **error);
void stream_close(struct stream *stream);

/* As decoder_step(), adding to `*bytes_done`. Only DECODED_DAMAGE sets the error. */
enum decoded stream_step(struct stream *stream, uint64_t *bytes_done, GError **error);
