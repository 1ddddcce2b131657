#include "agent/record.h"

#include <errno.h>
#include <string.h>

#include "agent/thread.h"

void *record_begin(struct record_draft *draft, size_t size)
{
	if (size > RECORD_PAYLOAD_LIMIT) {
		session_fail(EMSGSIZE);
		return NULL;
	}
	draft->lane = thread_take_lane(__builtin_frame_address(0));
	if (!draft->lane)
		return NULL;

	void *payload = lane_reserve(draft->lane, size);
	if (!payload)
		lane_release(draft->lane);
	return payload;
}

void record_commit(struct record_draft *draft, uint32_t type, size_t size)
{
	lane_commit(draft->lane, type, session_ticks(), size);
	lane_release(draft->lane);
}

void record_discard(struct record_draft *draft)
{
	lane_release(draft->lane);
}

void record_write(uint32_t type, const void *payload, size_t size)
{
	struct record_draft draft;
	void *room = record_begin(&draft, size);

	if (!room)
		return;
	if (size > 0)
		memcpy(room, payload, size);
	record_commit(&draft, type, size);
}

void record_text(uint32_t type, const uint64_t *number, const char *text)
{
	struct lane *lane = thread_take_lane(__builtin_frame_address(0));

	if (!lane)
		return;
	lane_write(lane, type, session_ticks(), number, text);
	lane_release(lane);
}
