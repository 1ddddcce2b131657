#include "report/stream.h"

#include <string.h>

#define SNAPSHOT_TRIES 1000

static bool stream_truncated(const char *path, GError **error)
{
	return error_set(error, "%s is truncated", path);
}

/* A writer that failed, or died, before it had set the file up leaves nothing or zeros. */
static bool is_unused(const struct mapped *mapped)
{
	static const struct stream_header zeros;
	size_t size =
		MIN((size_t)(mapped->end - mapped->start), offsetof(struct stream_header, opened));

	return memcmp(mapped->start, &zeros, size) == 0;
}

bool stream_new(const char *path, struct stream **stream, GError **error)
{
	struct mapped mapped;
	bool sound = true;

	*stream = NULL;
	if (!mapped_open(&mapped, path, error))
		return false;
	if (is_unused(&mapped)) {
		sound = true;
	} else if ((size_t)(mapped.end - mapped.start) < STREAM_MAPPED_SIZE) {
		sound = stream_truncated(path, error);
	} else if (memcmp(mapped.start, STREAM_MAGIC, MAGIC_SIZE) != 0) {
		sound = error_set(error, "%s is not a stream of records", path);
	} else {
		*stream = g_new0(struct stream, 1);
		(*stream)->path = g_strdup(path);
		memcpy(&(*stream)->header, mapped.start, sizeof(struct stream_header));
	}
	mapped_close(&mapped);
	return sound;
}

void stream_free(struct stream *stream)
{
	stream_close(stream);
	g_free(stream->path);
	g_free(stream);
}

/* Returns false if a flush came in between, or the header makes no sense. */
static bool snapshot_take(struct stream *stream)
{
	const struct stream_header *live = (const void *)stream->mapped.start;
	uint64_t flushed = __atomic_load_n(&live->flushed, __ATOMIC_ACQUIRE);
	uint64_t position = __atomic_load_n(&live->position, __ATOMIC_ACQUIRE);

	if (position < flushed || position - flushed > STREAM_BUFFER_SIZE)
		return false;
	stream->header.flushed = flushed;
	stream->header.position = position;
	stream->buffered = g_realloc(stream->buffered, position - flushed + 1);
	memcpy(stream->buffered, live + 1, position - flushed);
	return __atomic_load_n(&live->flushed, __ATOMIC_ACQUIRE) == flushed;
}

static bool stream_map(struct stream *stream, uint64_t flushed, GError **error)
{
	mapped_close(&stream->mapped);
	if (!mapped_open(&stream->mapped, stream->path, error))
		return false;

	size_t size = stream->mapped.end - stream->mapped.start;
	return (size >= STREAM_MAPPED_SIZE && size - STREAM_MAPPED_SIZE >= flushed) ||
	       stream_truncated(stream->path, error);
}

bool stream_open(struct stream *stream, const struct decoder_context *context, GError **error)
{
	if (!stream_map(stream, 0, error))
		return false;
	for (int tries = 1; !snapshot_take(stream); tries++) {
		if (tries == SNAPSHOT_TRIES)
			return error_set(error, "%s is damaged in its header", stream->path);
	}
	/* The file may have grown. */
	if (!stream_map(stream, stream->header.flushed, error))
		return false;

	decoder_init(&stream->decoder, context, stream->process);
	decoder_feed(&stream->decoder, stream->mapped.start + STREAM_MAPPED_SIZE,
		     stream->header.flushed);
	stream->in_buffer = false;
	return true;
}

void stream_close(struct stream *stream)
{
	decoder_clear(&stream->decoder);
	mapped_close(&stream->mapped);
	g_clear_pointer(&stream->buffered, g_free);
}

enum decoded stream_step(struct stream *stream, uint64_t *bytes_done, GError **error)
{
	struct decoder *decoder = &stream->decoder;
	const char *before = decoder->at;

	if (!stream->in_buffer)
		mapped_advance(&stream->mapped,
			       before - STREAM_MAPPED_SIZE); /* repeats reach back */

	enum decoded decoded = decoder_step(decoder);
	*bytes_done += decoder->at - before;
	if (decoded == DECODED_DAMAGE)
		g_set_error(error, ROCREG_ERROR, STATUS_FAILED, "%s is damaged", stream->path);
	if (decoded != DECODED_ALL)
		return decoded;
	if (stream->in_buffer) {
		decoder_finish(decoder);
		return DECODED_ALL;
	}
	stream->in_buffer = true;
	decoder_feed(decoder, stream->buffered, stream->header.position - stream->header.flushed);
	return DECODED_SOME;
}
