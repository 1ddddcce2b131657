#include "agent/lane.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/hash.h"

/* Nothing may follow a record that was dropped, or calls would pair up wrongly. */
static void lane_fail(struct lane *lane, int error)
{
	session_fail(-error);
	lane->full = true;
	lane->session = 0;
}

/* Leaves the cursor on a multiple of 8, in the stream and in the buffer, with `size` bytes free. */
static bool lane_make_room(struct lane *lane, size_t size)
{
	if (lane->full)
		return false;
	if (lane_has_room(lane, sizeof(uint32_t)))
		lane_align(lane);
	if (lane_has_room(lane, size))
		return true;

	int saved_errno = errno;
	int error = stream_file_make_room(&lane->stream);
	if (error)
		lane_fail(lane, error);
	errno = saved_errno;
	return !error;
}

void *lane_reserve(struct lane *lane, size_t size)
{
	if (!lane_make_room(lane, sizeof(struct record_header) + RECORD_ALIGN(size)))
		return NULL;
	return (struct record_header *)stream_cursor(lane->stream.header) + 1;
}

void lane_write(struct lane *lane, uint32_t type, uint64_t ticks, const uint64_t *number,
		const char *text)
{
	size_t head = number ? sizeof(*number) : 0;
	size_t length = text ? strnlen(text, RECORD_PAYLOAD_LIMIT - head - 1) : 0;
	size_t size = head + (text ? length + 1 : 0);
	char *payload = lane_reserve(lane, size);

	if (!payload)
		return;
	if (number)
		memcpy(payload, number, sizeof(*number));
	if (text) {
		memcpy(payload + head, text, length);
		payload[head + length] = '\0';
	}
	lane_commit(lane, type, ticks, size);
}

static uint64_t *recent_entry(struct lane *lane, uint32_t type, const char *text, size_t size)
{
	uint64_t first = 0, last = 0;

	if (size >= sizeof(first)) {
		memcpy(&first, text, sizeof(first));
		memcpy(&last, text + size - sizeof(last), sizeof(last));
	} else {
		for (size_t i = 0; i < size; i++)
			last = last << 8 | (unsigned char)text[i];
	}
	return &lane->recent[hash_word((first * 31 + last + size) * 31 + type, LANE_RECENT_BITS)];
}

/* Whether that marker is still in the buffer at `position`. */
static bool marker_is_at(const struct stream_header *stream, uint64_t position, uint32_t type,
			 const char *text, size_t size)
{
	if (position < stream->flushed ||
	    position + sizeof(struct record_header) + size > stream->position)
		return false;

	const struct record_header *header =
		(const void *)((const char *)(stream + 1) + (position - stream->flushed));
	return header->word == type << WORD_TYPE_SHIFT && header->size == size &&
	       (size == 0 || memcmp(header + 1, text, size) == 0);
}

void lane_write_marker(struct lane *lane, uint32_t type, uint64_t ticks, const char *text)
{
	const struct stream_header *stream = lane->stream.header;
	size_t size = text ? strnlen(text, RECORD_PAYLOAD_LIMIT - 1) + 1 : 0;
	uint64_t *recent = recent_entry(lane, type, text, size);

	if (!lane->full && ticks == lane->ticks && lane_has_room(lane, sizeof(uint32_t)) &&
	    marker_is_at(stream, *recent, type, text, size)) {
		uint32_t distance = (uint32_t)(stream->position - *recent);

		lane_put_word(lane, WORD_REPEAT | distance << WORD_REPEAT_BYTES_SHIFT, ticks, 0);
		return;
	}
	lane_write(lane, type, ticks, NULL, text);
	/* The stream may have moved. */
	*recent = lane->stream.header->position - RECORD_ALIGN(size) - sizeof(struct record_header);
}

void lane_write_word(struct lane *lane, uint32_t word, uint64_t ticks, unsigned shift)
{
	if (!lane->full && !lane_try_word(lane, word, ticks, shift) &&
	    lane_make_room(lane, WORD_ROOM))
		lane_try_word(lane, word, ticks, shift);
}

static void lane_introduce_thread(struct lane *lane, uint64_t tid)
{
	char name[16] = "";
	uint64_t ticks = session_ticks();

	prctl(PR_GET_NAME, name);
	lane_write(lane, RECORD_THREAD, ticks, &tid, NULL);
	lane_write(lane, RECORD_THREAD_NAME, ticks, &tid, name);
}

bool lane_prepare(struct lane *lane, pid_t tid)
{
	uint32_t session = session_number();

	if (session == 0)
		return false;
	if (lane->session == session)
		return true;

	int saved_errno = errno;
	if (lane->stream_session != session) {
		lane->full = false;
		memset(lane->recent, 0, sizeof(lane->recent));
		int error = stream_file_create(&lane->stream);
		if (error)
			lane_fail(lane, error);
		__atomic_store_n(&lane->stream_session, session, __ATOMIC_RELAXED);
	}
	if (!lane->full) {
		call_stack_reset(&lane->calls);
		lane->session = session;
		lane_introduce_thread(lane, (uint64_t)tid);
	}
	errno = saved_errno;
	return !lane->full;
}
