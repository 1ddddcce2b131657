/* The file of one stream. Its writer may be dead or still at work. */
#pragma once

#include "report/decoder.h"
#include "report/mapped.h"

struct stream {
	char *path;
	struct stream_header header;
	struct record_process *process;

	/* While it is open. */
	struct decoder decoder;
	struct mapped mapped;
	char *buffered; /* a copy of the records that were not flushed */
	bool in_buffer;
};

/* Sets `*stream` to NULL, without an error, for a file that its writer never got to use. */
bool stream_new(const char *path, struct stream **stream, GError **error);
void stream_free(struct stream *stream);

bool stream_open(struct stream *stream, const struct decoder_context *context, GError **error);
void stream_close(struct stream *stream);

/* As decoder_step(), adding to `*bytes_done`. Only DECODED_DAMAGE sets the error. */
enum decoded stream_step(struct stream *stream, uint64_t *bytes_done, GError **error);
