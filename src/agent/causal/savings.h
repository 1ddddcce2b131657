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
	uint64_t since;              /* saving is done up to this time; 0 if the leg is not timed */
	union board_setting setting; /* of the last hit; 0 once that experiment is over */
	struct {
		uintptr_t leg;
		uint64_t amount;
	} held[HELD_LIMIT];
	unsigned int next_victim;
	bool was_sampled; /* so `since` is not its start */
};

#pragma GCC visibility push(hidden)

extern THREAD_LOCAL struct savings savings;

/* For each sample, with the nanoseconds that it stands for if it is a hit, else 0. */
void savings_sample(union board_setting setting, uint64_t hit);

void savings_release(void);

/* Saves all that is held: no more legs will come. */
void savings_flush(void);

#pragma GCC visibility pop

/* Only a leg that has something held for it reads the clock. */
static inline void leg_begin(uintptr_t place)
{
	savings.leg = place;
	savings.since = 0;
	savings.was_sampled = false;
	for (size_t i = 0; savings.setting.word && i < HELD_LIMIT; i++) {
		if (savings.held[i].leg == place && savings.held[i].amount > 0)
			savings.since = board_time();
	}
}

static inline void leg_end(void)
{
	if (savings.since)
		savings_release();
}
