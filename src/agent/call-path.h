/* What the two paths of a wrapped call share. */
#pragma once

#include "agent/sites.h"
#include "agent/thread.h"
#include "agent/trampoline.h"

struct call_entry {
	uint32_t site;
	void **return_slot;
	uint64_t first_argument;
	struct frame *frame; /* the result; NULL lets the call just pass */
};

struct call_exit {
	struct frame *frame;
	uint64_t result;
};

/* These handle every case, and may call anything. They take the two structs above. */
void call_enter_slowly(void *data);
void call_leave_slowly(void *data);

/* A wrapped function that ends by jumping to another shares its place on the stack with it. */
static inline bool is_tail_call(void **return_slot)
{
	return *return_slot == trampoline_return;
}

/* Between the callee's CFA and that of the caller, which has at least 16 bytes of stack. */
static inline uintptr_t frame_cfa(void **return_slot)
{
	return (uintptr_t)return_slot + (is_tail_call(return_slot) ? 12 : 16);
}

/* A new call that is no deeper on the stack shows that the thread is out of the innermost one. */
static inline bool innermost_was_left(const struct call_stack *stack, void **return_slot)
{
	return stack->innermost && stack->innermost->cfa <= frame_cfa(return_slot) &&
	       !is_tail_call(return_slot);
}

static inline bool site_is_named(const struct call_stack *stack, uint32_t site)
{
	return stack->sites_named[site / 8] >> (site % 8) & 1;
}

/* `next` must be free. */
static inline struct frame *frame_push(struct lane *lane, uint32_t site, void **return_slot,
				       uint8_t actions)
{
	struct frame *frame = lane->calls.next;

	frame->return_address = *return_slot;
	frame->cfa = frame_cfa(return_slot);
	frame->outer = lane->calls.innermost;
	frame->lane = lane;
	frame->site = (uint16_t)site;
	frame->actions = actions;
	frame->ended = false;
	lane->calls.innermost = frame;
	lane->calls.next = frame + 1;
	return frame;
}

static inline void frame_pop(struct frame *frame)
{
	struct call_stack *stack = &frame->lane->calls;

	stack->innermost = frame->outer;
	stack->next = frame;
	frame->cfa = 0;
}

static inline uint32_t enter_word(uint32_t site)
{
	return WORD_ENTER | site << WORD_ENTER_SITE_SHIFT;
}
