/*
 * A hit stands for a whole sampling period, in which a thread may meet others many times. Saved in
 * one piece, most of it would be lost waiting at the next meeting. So each leg, the stretch from
 * one wrapped call to the next, saves no more than its own length allows, and the rest is held for
 * later legs that start from the same place in the code.
 */
#pragma once

#include "agent/causal/delays.h"

#define HELD_LIMIT 4

struct savings {
	uintptr_t leg;               /* where this one started */
	uint64_t since;              /* saving is done up to this time */
	union board_setting setting; /* of the last hit; 0 once that experiment is over */
	struct {
		uintptr_t leg;
		uint64_t amount;
	} held[HELD_LIMIT];
	unsigned int next_victim;
};

#pragma GCC visibility push(hidden)

extern THREAD_LOCAL struct savings savings;

/* For each sample, with the nanoseconds that it stands for if it is a hit, else 0. */
void savings_sample(union board_setting setting, uint64_t hit);

void savings_release(void);

/* Saves all that is held: no more legs will come. */
void savings_flush(void);

#pragma GCC visibility pop

/* Only threads that run the selected code read the clock. */
static inline void leg_begin(uintptr_t place)
{
	savings.leg = place;
	if (savings.setting.word)
		savings.since = board_time();
}

static inline void leg_end(void)
{
	if (savings.setting.word)
		savings_release();
}
