/* What the parts of the causal engine know of each other. */
#pragma once

#include "agent/calls.h"
#include "agent/causal/board.h"
#include "agent/sampler.h"

#pragma GCC visibility push(hidden)

/* Null unless this process runs under `rocreg causal`. Once set, it stays. */
extern struct board *causal_board;

/* The slot of `prefix` + `text` in one of the board's tables, or -1 if it is full. Signal-safe. */
int names_find(struct board_name *names, size_t count, const char *prefix, const char *text);

void hits_take_sample(const struct sample *sample);

void points_mark(enum marker marker, const char *message, uint64_t range);

extern const struct call_observer runtime_call_observer;
void runtime_calls_exiting(void);
void runtime_calls_forked(void);

void waits_wrap(void);
void openmp_wrap(void);

#pragma GCC visibility pop

static inline void limit_passed(enum board_limit limit)
{
	if (!LOAD(causal_board->limits_passed[limit]))
		STORE(causal_board->limits_passed[limit], 1);
}
