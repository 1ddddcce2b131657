#include "agent/markers.h"

#include "agent/pause.h"
#include "agent/sites.h"
#include "agent/thread.h"

void marker_record_entry(const struct frame *frame, uint64_t ticks, bool paused)
{
	enum marker marker = sites[frame->site].marker;

	if (marker == MARKER_POP)
		lane_write_marker(frame->lane, RECORD_RANGE_POP, ticks, NULL);
	else if (marker == MARKER_STOP)
		lane_write(frame->lane, RECORD_RANGE_STOP, ticks, &frame->argument, NULL);
	else if (marker == MARKER_MARK && !paused)
		lane_write_marker(frame->lane, RECORD_MARK, ticks, marker_message(frame));
	else if (marker == MARKER_NAME_THREAD)
		lane_write(frame->lane, RECORD_THREAD_LABEL, ticks, NULL, marker_message(frame));
}

void marker_record_exit(const struct frame *frame, uint64_t ticks, uint64_t result)
{
	enum marker marker = sites[frame->site].marker;

	if (marker == MARKER_PUSH && pause_applies(thread_state->tid))
		lane_write(frame->lane, RECORD_RANGE_PUSH_PAUSED, ticks, NULL, NULL);
	else if (marker == MARKER_PUSH)
		lane_write_marker(frame->lane, RECORD_RANGE_PUSH, ticks, marker_message(frame));
	else if (marker == MARKER_START && !pause_applies(thread_state->tid))
		lane_write(frame->lane, RECORD_RANGE_START, ticks, &result, marker_message(frame));
}
