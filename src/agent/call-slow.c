/* Everything else that a wrapped call can involve: set-up, flushing, ROCTx, observers, longjmp. */
#include <errno.h>

#include "agent/call-path.h"
#include "agent/markers.h"
#include "agent/pause.h"
#include "base/macro.h"

static const struct call_observer *observer_now(void)
{
	static const struct call_observer none;
	const struct call_observer *observer = __atomic_load_n(&sites_observer, __ATOMIC_ACQUIRE);

	return observer ? observer : &none;
}

static void observe_leave(const struct frame *frame)
{
	const struct call_observer *observer = observer_now();

	if ((frame->actions & SITE_OBSERVE) && observer->leave)
		observer->leave(frame->tag, frame->cookie);
}

static void observe_marker(enum marker marker, const char *message, uint64_t range)
{
	const struct call_observer *observer = observer_now();

	if (observer->marker)
		observer->marker(marker, message, range);
}

/* An observer may take its time, so the lane is let go meanwhile, and the session may end. */
static void innermost_end(struct lane *lane)
{
	struct frame left = *lane->calls.innermost;

	call_stack_abandon(&lane->calls);
	if (!lane_is_current(lane))
		return;
	if (left.actions & SITE_RECORD)
		lane_write(lane, RECORD_CALL_LEFT, session_ticks(), NULL, NULL);
	if (left.actions & SITE_OBSERVE) {
		const void *owner = (const void *)lane->owner;

		lane_release(lane);
		observe_leave(&left);
		lane_own(lane, owner);
	}
}

static void site_name(struct lane *lane, uint64_t site)
{
	lane_write(lane, RECORD_SITE, session_ticks(), &site, sites[site].label);
	lane->calls.sites_named[site / 8] |= (uint8_t)(1U << (site % 8));
}

static struct frame *call_begin(struct lane *lane, const struct call_entry *entry, uint8_t actions)
{
	bool paused = pause_applies(thread_state->tid);

	while (innermost_was_left(&lane->calls, entry->return_slot))
		innermost_end(lane);
	if (!lane_is_current(lane) || !call_stack_find_frame(&lane->calls))
		return NULL;
	lane->stream.header->has_calls = true;
	if (paused)
		actions &= (uint8_t)~SITE_RECORD;
	if ((actions & SITE_RECORD) && !site_is_named(&lane->calls, entry->site))
		site_name(lane, entry->site);

	uint64_t ticks = session_ticks();
	if (actions & SITE_RECORD)
		lane_write_word(lane, enter_word(entry->site), ticks, WORD_ENTER_TICKS_SHIFT);

	struct frame *frame = frame_push(lane, entry->site, entry->return_slot, actions);
	frame->argument = entry->first_argument;
	if (actions & SITE_RECORD_MARKER)
		marker_record_entry(frame, ticks, paused);
	return frame;
}

static void observe_enter(struct frame *frame)
{
	const struct call_observer *observer = observer_now();
	enum marker marker = sites[frame->site].marker;

	if (frame->actions & SITE_OBSERVE_MARKER) {
		if (marker == MARKER_MARK)
			observe_marker(marker, marker_message(frame), 0);
		else if (marker == MARKER_POP || marker == MARKER_STOP)
			observe_marker(marker, NULL, marker == MARKER_STOP ? frame->argument : 0);
	}
	if (frame->actions & SITE_OBSERVE) {
		frame->tag = __atomic_load_n(&sites[frame->site].tag, __ATOMIC_RELAXED);
		frame->cookie = observer->enter ? observer->enter(frame->tag) : 0;
	}
}

static void observe_return(const struct frame *frame, uint64_t result)
{
	enum marker marker = sites[frame->site].marker;

	observe_leave(frame);
	if ((frame->actions & SITE_OBSERVE_MARKER) &&
	    (marker == MARKER_PUSH || marker == MARKER_START))
		observe_marker(marker, marker_message(frame), marker == MARKER_START ? result : 0);
}

void call_enter_slowly(void *data)
{
	struct call_entry *entry = data;
	const struct site *site = &sites[entry->site];
	uint8_t actions = __atomic_load_n(&site->actions, __ATOMIC_ACQUIRE);
	int saved_errno = errno;

	/* Resuming first and pausing last puts both calls in the trace. */
	if ((actions & SITE_CONTROL) && site->marker == MARKER_RESUME)
		pause_set((pid_t)entry->first_argument, false);

	struct lane *lane = thread_take_lane(entry->return_slot);
	if (lane) {
		/* The lane may belong to a later session than the first reading. */
		actions = __atomic_load_n(&site->actions, __ATOMIC_ACQUIRE);
		entry->frame = actions ? call_begin(lane, entry, actions) : NULL;
		lane_release(lane);
	}
	if (entry->frame && (actions & (SITE_OBSERVE | SITE_OBSERVE_MARKER)))
		observe_enter(entry->frame);
	if ((actions & SITE_CONTROL) && site->marker == MARKER_PAUSE)
		pause_set((pid_t)entry->first_argument, true);
	errno = saved_errno;
}

/* Returns whether the call belongs to the running session, and had not been given up. */
static bool call_end(struct frame *frame, uint64_t result)
{
	struct lane *lane = frame->lane;

	while (!frame->ended && lane->calls.innermost != frame)
		innermost_end(lane);
	if (frame->ended) {
		frame->cfa = 0;
		return false;
	}

	bool current = lane_is_current(lane);
	if (current) {
		uint64_t ticks = session_ticks();

		if (frame->actions & SITE_RECORD)
			lane_write_word(lane, WORD_LEAVE, ticks, WORD_LEAVE_TICKS_SHIFT);
		if (frame->actions & SITE_RECORD_MARKER)
			marker_record_exit(frame, ticks, result);
	}
	frame_pop(frame);
	return current;
}

static bool lane_is_mine(const struct lane *lane)
{
	return thread_state &&
	       (uintptr_t)lane - (uintptr_t)thread_state->lanes < sizeof(thread_state->lanes);
}

void call_leave_slowly(void *data)
{
	const struct call_exit *exit = data;
	int saved_errno = errno;

	/* A coroutine has moved here from another thread, which will give the call up. */
	if (!lane_is_mine(exit->frame->lane))
		return;

	struct frame frame = *exit->frame;
	thread_retake_lane(frame.lane, (void *)frame.cfa);
	bool current = call_end(exit->frame, exit->result);
	lane_release(frame.lane);
	if (current && (frame.actions & (SITE_OBSERVE | SITE_OBSERVE_MARKER)))
		observe_return(&frame, exit->result);
	errno = saved_errno;
}

/* The unwinder calls this as an exception or a cancellation passes through a wrapped call. */
_Unwind_Reason_Code calls_personality(UNUSED int version, _Unwind_Action actions)
{
	struct lane *lane = thread_state ? thread_state->lanes : NULL;
	int saved_errno = errno;

	if ((actions & _UA_CLEANUP_PHASE) && lane && !lane_is_owned(lane)) {
		lane_own(lane, __builtin_frame_address(0));
		if (lane->calls.innermost)
			innermost_end(lane);
		lane_release(lane);
	}
	errno = saved_errno;
	return _URC_CONTINUE_UNWIND;
}
