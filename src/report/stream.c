#include "report/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define SNAPSHOT_TRIES 1000

static bool stream_truncated(const char *path, GError **error)
{
	return error_set(error, "%s is truncated", path);
}

/* A writer that failed, or died, before it had set a stream up leaves nothing or zeros. */
static bool is_unused(const char *start, size_t size)
{
	static const struct stream_header zeros;

	return memcmp(start, &zeros, MIN(size, offsetof(struct stream_header, opened))) == 0;
}

struct scan {
	GPtrArray *streams;
	GHashTable *large; /* the names of the files that hold one stream, and are in use */
};

/* `stream` is a draft, and `size` how much of the file is left from `start`. */
static bool stream_add(struct scan *scan, struct stream stream, const char *start, size_t size,
		       GError **error)
{
	char name[STREAM_NAME_SIZE];

	if (is_unused(start, size))
		return true;
	if (size < (stream.is_small ? SMALL_STREAM_SIZE : STREAM_MAPPED_SIZE))
		return stream_truncated(stream.path, error);
	if (memcmp(start, STREAM_MAGIC, MAGIC_SIZE) != 0)
		return error_set(error, "%s is not a stream of records", stream.path);
	memcpy(&stream.header, start, sizeof(stream.header));
	stream_file_name(name, &stream.header, stream.number, STREAM_SUFFIX);
	if (!stream.is_small)
		g_hash_table_add(scan->large, g_path_get_basename(stream.path));
	else if (g_hash_table_contains(scan->large, name))
		return true;
	stream.path = g_strdup(stream.path);
	g_ptr_array_add(scan->streams, g_memdup2(&stream, sizeof(stream)));
	return true;
}

static bool file_scan(struct scan *scan, char *path, bool is_small, GError **error)
{
	struct stream draft = { .path = path, .is_small = is_small };
	struct mapped file;
	bool sound = mapped_open(&file, path, error);
	size_t size = sound ? (size_t)(file.end - file.start) : 0;

	for (size_t at = 0; sound && at < size; at += is_small ? SMALL_STREAM_SIZE : size) {
		sound = stream_add(scan, draft, file.start + at, size - at, error);
		mapped_advance(&file, file.start + at);
		draft.number++;
	}
	mapped_close(&file);
	return sound;
}

bool streams_scan(const char *folder, GPtrArray *streams, GError **error)
{
	g_autoptr(GHashTable) large = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
	struct scan scan = { streams, large };

	/* The large ones come first, as each stands for the small one that it was. */
	for (int is_small = 0; listing && is_small <= 1; is_small++, g_dir_rewind(listing)) {
		for (const char *name; (name = g_dir_read_name(listing));) {
			g_autofree char *path = g_build_filename(folder, name, NULL);

			if (g_str_has_suffix(name,
					     is_small ? SMALL_STREAMS_SUFFIX : STREAM_SUFFIX) &&
			    !file_scan(&scan, path, is_small, error))
				return false;
		}
	}
	return listing != NULL;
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

/* It only grows, so what the scan found is still there. */
static bool small_stream_read(struct stream *stream, GError **error)
{
	const struct stream_header *header = &stream->header;
	off_t offset = (off_t)(stream->number * SMALL_STREAM_SIZE + sizeof(*header));

	if (header->flushed != 0 || header->position > SMALL_STREAM_SIZE - sizeof(*header))
		return error_set(error, "%s is damaged in its header", stream->path);

	int fd = open(stream->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return error_set(error, "cannot read %s: %s", stream->path, g_strerror(errno));
	stream->buffered = g_malloc(header->position + 1);

	bool is_whole =
		pread(fd, stream->buffered, header->position, offset) == (ssize_t)header->position;

	close(fd);
	return is_whole || stream_truncated(stream->path, error);
}

static bool large_stream_map(struct stream *stream, GError **error)
{
	if (!stream_map(stream, 0, error))
		return false;
	for (int tries = 1; !snapshot_take(stream); tries++) {
		if (tries == SNAPSHOT_TRIES)
			return error_set(error, "%s is damaged in its header", stream->path);
	}
	/* The file may have grown. */
	return stream_map(stream, stream->header.flushed, error);
}

static void buffer_feed(struct stream *stream)
{
	stream->in_buffer = true;
	decoder_feed(&stream->decoder, stream->buffered,
		     stream->header.position - stream->header.flushed);
}

bool stream_open(struct stream *stream, const struct decoder_context *context, GError **error)
{
	if (!(stream->is_small ? small_stream_read : large_stream_map)(stream, error))
		return false;
	decoder_init(&stream->decoder, context, stream->process);
	stream->in_buffer = false;
	if (stream->is_small)
		buffer_feed(stream);
	else
		decoder_feed(&stream->decoder, stream->mapped.start + STREAM_MAPPED_SIZE,
			     stream->header.flushed);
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
	buffer_feed(stream);
	return DECODED_SOME;
}
