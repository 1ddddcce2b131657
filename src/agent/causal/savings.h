/*
 * A hit stands for a whole sampling period, in which a thread may meet others many times. Saved in
 * one piece, most of it would be lost waiting at the next meeting. So each leg, the stretch from
 * one wrapped call to the next, saves no more than its own length allows, and the rest is held for
 * later legs that start from the same place in the code.
 */
#pragma once

#include "agent/causal/delays.h"

#define HOLDING_LIMIT 4

struct holding {
	uintptr_t leg;
	uint64_t amount;
	bool is_brief; /* the last time that it was timed */
};

struct savings {
	uintptr_t leg;  /* where this one started */
	uint64_t began; /* when the last one that was timed did */
	uint64_t since; /* saving is done up to this time; 0 if the leg is not being timed */
	union board_setting setting; /* of the last hit; 0 once that experiment is over */
	struct holding holdings[HOLDING_LIMIT];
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

static inline struct holding *holding_of_leg(void)
{
	for (size_t i = 0; i < HOLDING_LIMIT; i++) {
		if (savings.holdings[i].leg == savings.leg)
			return &savings.holdings[i];
	}
	return NULL;
}

/* Only legs that have had hits read the clock. */
static inline void leg_begin(uintptr_t place)
{
	savings.leg = place;

	const struct holding *holding = savings.setting.word ? holding_of_leg() : NULL;
	if (holding && (!holding->is_brief || holding->amount > 0))
		savings.began = savings.since = board_time();
	else
		savings.since = 0;
}

static inline void leg_end(void)
{
	if (savings.since)
		savings_release();
}
