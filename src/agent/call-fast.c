/*
 * The usual course of a traced call. Arguments and results are still in the vector and x87
 * registers here, so this file is built without them and calls nothing that might use them.
 */
#include "agent/call-path.h"
#include "agent/pause.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

static inline bool lane_is_quick(const struct lane *lane)
{
	return lane_is_current(lane) && session_gate.tick_source == TICKS_TSC;
}

static inline struct frame *enter_quickly(struct lane *lane, uint32_t site, void **return_slot)
{
	struct call_stack *stack = &lane->calls;

	/* A named site implies a pool of frames. */
	if (!LIKELY(lane_is_quick(lane) && site_is_named(stack, site) && stack->next->cfa == 0 &&
		    !innermost_was_left(stack, return_slot)))
		return NULL;

	uint64_t ticks = __builtin_ia32_rdtsc();
	if (!LIKELY(lane_word_fits(lane, ticks, WORD_ENTER_TICKS_SHIFT)))
		return NULL;
	lane_put_word(lane, enter_word(site), ticks, WORD_ENTER_TICKS_SHIFT);
	return frame_push(lane, site, return_slot, SITE_RECORD);
}

static inline bool leave_quickly(struct lane *lane, struct frame *frame)
{
	uint64_t ticks = __builtin_ia32_rdtsc();

	if (!LIKELY(lane_is_quick(lane) && lane->calls.innermost == frame &&
		    lane_word_fits(lane, ticks, WORD_LEAVE_TICKS_SHIFT)))
		return false;
	lane_put_word(lane, WORD_LEAVE, ticks, WORD_LEAVE_TICKS_SHIFT);
	frame_pop(frame);
	return true;
}

/* The ROCTx functions that we know have no floating-point arguments or results. */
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

	if (LIKELY(actions == SITE_RECORD && thread && !lane_is_owned(thread->lanes))) {
		if (!LIKELY(!pause_applies(thread->tid)))
			return plan;
		lane_own(thread->lanes, return_slot);
		plan.frame = enter_quickly(thread->lanes, site, return_slot);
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

	if (LIKELY(frame->actions == SITE_RECORD && thread && lane == thread->lanes &&
		   !lane_is_owned(lane))) {
		lane_own(lane, (void *)frame->cfa);
		bool done = leave_quickly(lane, frame);
		lane_release(lane);
		if (LIKELY(done))
			return;
	}
	leave_slowly(frame, result);
}
