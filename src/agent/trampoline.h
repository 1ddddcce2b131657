/* What trampoline.S and calls.c know of each other. */
#pragma once

#define TRAMPOLINE_STUBS 8192
#define TRAMPOLINE_STUB_SIZE 16

#define VECTORS_NARROW 0 /* there is no AVX */
#define VECTORS_WIDE 1
#define VECTORS_WIDE_TRACKED 2 /* the processor tells whether their upper halves are in use */

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stdint.h>
#include <unwind.h>

#pragma GCC visibility push(hidden)

/* One entry point for each site. */
extern char trampoline_stubs[TRAMPOLINE_STUBS][TRAMPOLINE_STUB_SIZE];

/* Where every wrapped function returns to. */
extern char trampoline_return[];

extern uint8_t trampoline_vectors; /* a VECTORS_ value */

/* Calls `function`, which must leave x87 alone, and keeps the vector arguments and results. */
void trampoline_keep_vectors(void (*function)(void *), void *argument);

struct call_plan {
	void (*target)(void);
	struct frame *frame; /* NULL: just jump to the target */
};

struct call_plan calls_enter(uint32_t site, void **return_slot, uint64_t first_argument);
void calls_leave(struct frame *frame, uint64_t result);
_Unwind_Reason_Code calls_personality(int version, _Unwind_Action actions);

#pragma GCC visibility pop

#endif
