#include "agent/frames.h"

#include <errno.h>
#include <string.h>

#include "agent/session.h"
#include "base/memory.h"

#define POOL_FRAMES 16384
#define SWEEP_BUCKETS 1021

_Static_assert(offsetof(struct frame, return_address) == FRAME_RETURN_ADDRESS, "trampoline.S");
_Static_assert(offsetof(struct frame, rbx) == FRAME_RBX, "trampoline.S");
_Static_assert(offsetof(struct frame, cfa) == FRAME_CFA, "trampoline.S");

static bool pool_create(struct call_stack *stack)
{
	stack->pool = memory_map((POOL_FRAMES + 1) * sizeof(struct frame));
	if (!stack->pool) {
		session_fail(ENOMEM);
		return false;
	}
	stack->pool[POOL_FRAMES].cfa = UINTPTR_MAX;
	stack->next = stack->pool;
	return true;
}

/* Of two abandoned calls at one place on the stack, the earlier has been overwritten for good. */
static void pool_sweep(struct frame *pool)
{
	uint16_t latest[SWEEP_BUCKETS] = { 0 };

	for (uint16_t i = 0; i < POOL_FRAMES; i++) {
		struct frame *frame = &pool[i];
		uint16_t *bucket = &latest[frame->cfa % SWEEP_BUCKETS];
		struct frame *other = &pool[*bucket];

		if (frame->cfa == 0 || !frame->ended)
			continue;
		if (other == frame || other->cfa != frame->cfa || !other->ended) {
			*bucket = i;
		} else if (other->abandoned < frame->abandoned) {
			other->cfa = 0;
			*bucket = i;
		} else {
			frame->cfa = 0;
		}
	}
}

static bool pool_scan(struct call_stack *stack, struct frame *from)
{
	for (struct frame *frame = from; frame < stack->pool + POOL_FRAMES; frame++) {
		if (frame->cfa == 0) {
			stack->next = frame;
			return true;
		}
	}
	return false;
}

bool call_stack_find_frame(struct call_stack *stack)
{
	if (!stack->pool)
		return pool_create(stack);
	if (pool_scan(stack, stack->next))
		return true;
	pool_sweep(stack->pool);
	if (pool_scan(stack, stack->pool))
		return true;
	session_fail(FAILURE_TOO_DEEP);
	return false;
}

void call_stack_abandon(struct call_stack *stack)
{
	struct frame *frame = stack->innermost;

	stack->innermost = frame->outer;
	frame->abandoned = ++stack->abandoned;
	frame->ended = true;
}

void call_stack_reset(struct call_stack *stack)
{
	while (stack->innermost)
		call_stack_abandon(stack);
	memset(stack->sites_named, 0, sizeof(stack->sites_named));
}
