/*
 * Where wrapped calls keep their return addresses. A frame is reserved until its call returns or
 * can be shown never to, because a call that seems abandoned may be a suspended coroutine's.
 */
#pragma once

#define FRAME_RETURN_ADDRESS 0
#define FRAME_RBX 8
#define FRAME_CFA 16

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stdint.h>

#include "agent/format.h"

struct frame {
	void *return_address;
	uint64_t rbx;
	uintptr_t
		cfa; /* just above the return address's place on the stack; 0: the frame is free */
	struct frame *outer;
	struct lane *lane;
	uint64_t argument; /* the first */
	union {
		uint64_t cookie;    /* the observer's */
		uint64_t abandoned; /* once it has ended: higher for a later one */
	};
	uint32_t tag; /* the observer's */
	uint16_t site;
	uint8_t actions; /* what the site had when the call began */
	bool ended;      /* it has left the stack without returning */
};

/* The calls in progress on one lane. */
struct call_stack {
	struct frame *innermost;
	struct frame *next; /* likely to be free; the pool ends with one that never is */
	struct frame *pool;
	uint64_t abandoned;
	uint8_t sites_named[SITE_LIMIT / 8]; /* bit set: the stream has its RECORD_SITE */
};

/* Points `next` at a free frame. Returns false if there is none. */
bool call_stack_find_frame(struct call_stack *stack);

/* Takes the innermost call off the stack, but keeps its frame. */
void call_stack_abandon(struct call_stack *stack);

/* Forgets all that a new stream does not know. */
void call_stack_reset(struct call_stack *stack);

#endif
