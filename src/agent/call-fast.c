/*
 * The usual course of a traced call. Arguments and results are still in the vector and x87
 * registers here, so this file is built without them and calls nothing that might use them,
 * except for ROCTx.
 */
#include "agent/call-path.h"
#include "agent/markers.h"
#include "agent/pause.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

static inline bool actions_are_quick(uint8_t actions)
{
	return (actions & ~SITE_RECORD_MARKER) == SITE_RECORD;
}

static inline struct frame *enter_quickly(struct lane *lane, const struct call_entry *entry,
					  uint8_t actions)
{
	struct call_stack *stack = &lane->calls;
	void **return_slot = entry->return_slot;
	uint32_t site = entry->site;

	/* A named site implies a pool of frames. */
	if (!LIKELY(lane_is_current(lane) && site_is_named(stack, site) && stack->next->cfa == 0 &&
		    !innermost_was_left(stack, return_slot)))
		return NULL;

	uint64_t ticks = session_ticks();
	if (!LIKELY(lane_try_word(lane, enter_word(site), ticks, WORD_ENTER_TICKS_SHIFT)))
		return NULL;

	struct frame *frame = frame_push(lane, site, return_slot, actions);
	if (actions & SITE_RECORD_MARKER) {
		frame->argument = entry->first_argument;
		marker_record_entry(frame, ticks, false);
	}
	return frame;
}

static inline bool leave_quickly(struct lane *lane, struct frame *frame, uint64_t result)
{
	uint64_t ticks = session_ticks();

	if (!LIKELY(lane_is_current(lane) && lane->calls.innermost == frame &&
		    lane_try_word(lane, WORD_LEAVE, ticks, WORD_LEAVE_TICKS_SHIFT)))
		return false;
	if (frame->actions & SITE_RECORD_MARKER)
		marker_record_exit(frame, ticks, result);
	frame_pop(frame);
	return true;
}

static void take_slow_path(void (*path)(void *), void *argument, uint32_t site)
{
	if (sites[site].marker != MARKER_NONE)
		path(argument);
	else
		trampoline_keep_vectors(path, argument);
}

static __attribute__((noinline)) struct frame *enter_slowly(uint32_t site, void **return_slot,
							    uint64_t first_argument)
{
	struct call_entry entry = { site, return_slot, first_argument, NULL };

	if (session_number() != 0)
		take_slow_path(call_enter_slowly, &entry, site);
	return entry.frame;
}

static __attribute__((noinline)) void leave_slowly(struct frame *frame, uint64_t result)
{
	struct call_exit exit = { frame, result };

	take_slow_path(call_leave_slowly, &exit, frame->site);
}

struct call_plan calls_enter(uint32_t site, void **return_slot, uint64_t first_argument)
{
	struct call_plan plan = { __atomic_load_n(&sites[site].hook->next, __ATOMIC_ACQUIRE),
				  NULL };
	uint8_t actions = __atomic_load_n(&sites[site].actions, __ATOMIC_ACQUIRE);
	struct thread *thread = thread_state;
	bool paused = thread && pause_applies(thread->tid);

	if (paused && actions == SITE_RECORD)
		return plan;
	if (LIKELY(actions_are_quick(actions) && thread && !paused &&
		   !lane_is_owned(thread->lanes))) {
		lane_own(thread->lanes, return_slot);
		plan.frame = enter_quickly(
			thread->lanes,
			&(struct call_entry){ site, return_slot, first_argument, NULL }, actions);
		lane_release(thread->lanes);
	}
	if (!LIKELY(plan.frame) && actions)
		plan.frame = enter_slowly(site, return_slot, first_argument);
	return plan;
}

void calls_leave(struct frame *frame, uint64_t result)
{
	struct lane *lane = frame->lane;
	struct thread *thread = thread_state;

	if (LIKELY(actions_are_quick(frame->actions) && thread && lane == thread->lanes &&
		   !lane_is_owned(lane))) {
		lane_own(lane, (void *)frame->cfa);
		bool done = leave_quickly(lane, frame, result);
		lane_release(lane);
		if (LIKELY(done))
			return;
	}
	leave_slowly(frame, result);
}
