/*
 * A lane is a thread's way into one stream. Whoever writes owns the lane meanwhile; a signal
 * handler that finds it owned takes the thread's next lane. So nothing is shared between threads,
 * and no write needs a lock or an atomic instruction. Modes use record.h, which is built on this.
 */
#pragma once

#include <sys/types.h>

#include "agent/frames.h"
#include "agent/session.h"
#include "agent/stream-file.h"

#define LANE_RECENT_BITS 7

struct lane {
	uintptr_t owner;         /* an address on the writer's stack, or 0 */
	uint32_t session;        /* the one that the lane is set up for */
	uint32_t stream_session; /* the one that `stream` belongs to */
	uint64_t ticks;          /* of the last record */
	struct stream_file stream;
	bool full;
	struct call_stack calls;
	uint64_t recent[1 << LANE_RECENT_BITS]; /* positions of markers, by a hash of their text */
};

static inline void lane_own(struct lane *lane, const void *stack_address)
{
	__atomic_store_n(&lane->owner, (uintptr_t)stack_address, __ATOMIC_RELAXED);
	/* threads_close_streams() supplies the processor's half of this barrier. */
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void lane_release(struct lane *lane)
{
	__atomic_store_n(&lane->owner, 0, __ATOMIC_RELEASE);
}

static inline bool lane_is_owned(const struct lane *lane)
{
	return __atomic_load_n(&lane->owner, __ATOMIC_ACQUIRE) != 0;
}

/* The rest is for the lane's owner. */

static inline bool lane_is_current(const struct lane *lane)
{
	uint32_t session = session_number();

	return session != 0 && lane->session == session;
}

static inline bool lane_has_room(const struct lane *lane, size_t size)
{
	const struct stream_header *stream = lane->stream.header;

	return stream->position - stream->flushed + size <= lane->stream.buffer_size;
}

static inline void *stream_cursor(struct stream_header *stream)
{
	return (char *)(stream + 1) + (stream->position - stream->flushed);
}

static inline void stream_advance(struct stream_header *stream, size_t size)
{
	__atomic_store_n(&stream->position, stream->position + size, __ATOMIC_RELEASE);
}

static inline void lane_put_word(struct lane *lane, uint32_t word, uint64_t ticks, unsigned shift)
{
	*(uint32_t *)stream_cursor(lane->stream.header) = word | (uint32_t)(ticks - lane->ticks)
									 << shift;
	lane->ticks = ticks;
	stream_advance(lane->stream.header, sizeof(word));
}

/* For a record whose payload lane_reserve() has made room for. */
static inline void lane_commit(struct lane *lane, uint32_t type, uint64_t ticks, size_t size)
{
	struct record_header *header = stream_cursor(lane->stream.header);

	*header = (struct record_header){ type << WORD_TYPE_SHIFT, (uint32_t)size, ticks };
	lane->ticks = ticks;
	stream_advance(lane->stream.header, sizeof(*header) + RECORD_ALIGN(size));
}

static inline void lane_align(struct lane *lane)
{
	if (lane->stream.header->position % 8 != 0)
		lane_put_word(lane, 0, lane->ticks, 0);
}

/* Padding, a RECORD_TIME and the word itself. */
#define WORD_ROOM (2 * sizeof(uint32_t) + sizeof(struct record_header))

/* Puts a call's word, with its ticks above `shift`. Returns false if the buffer needs a flush. */
static inline bool lane_try_word(struct lane *lane, uint32_t word, uint64_t ticks, unsigned shift)
{
	if (__builtin_expect(!lane_has_room(lane, WORD_ROOM), 0))
		return false;
	if (__builtin_expect((ticks - lane->ticks) >> (32 - shift) != 0, 0)) {
		lane_align(lane);
		lane_commit(lane, RECORD_TIME, ticks, 0);
	}
	lane_put_word(lane, word, ticks, shift);
	return true;
}

/* Sets the lane up for the running session. Returns false if there is nothing to write to. */
bool lane_prepare(struct lane *lane, pid_t tid);

/* These need a prepared lane. They keep errno, and write nothing once the disk is full. */
void lane_write_word(struct lane *lane, uint32_t word, uint64_t ticks, unsigned shift);
void *lane_reserve(struct lane *lane, size_t size);

/* The payload is `*number`, then `text`; either may be NULL. Text past the limit is cut. */
void lane_write(struct lane *lane, uint32_t type, uint64_t ticks, const uint64_t *number,
		const char *text);

/* The same without a number, for what tends to come again and then takes just a word. */
void lane_write_marker(struct lane *lane, uint32_t type, uint64_t ticks, const char *text);
