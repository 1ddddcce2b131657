/*
 * Code is sped up virtually by holding every other thread back while it runs. The board says how
 * much delay there has been in all, and each thread knows its own share: the time that it has
 * slept, saved in the selected code, or spent waiting for a thread that had already been delayed.
 * Everything here keeps errno and is safe in a signal handler.
 */
#pragma once

#include "agent/causal/engine.h"
#include "agent/thread.h"

enum activity {
	ACTIVITY_RUNNING,
	ACTIVITY_WAITING,  /* it pays nothing until it is known who ends the wait */
	ACTIVITY_SPINNING, /* likewise, and the CPU time is no work that could be sped up */
	ACTIVITY_PAYING,
};

struct account {
	uint64_t delay;
	uint64_t oversleep; /* by how much its pauses usually run over */
	uint32_t call_depth;
	uint8_t activity;
	bool open;
	bool exempt; /* a runtime's own thread, which counts as a part of the device */
	bool awaits_device;
};

struct wait {
	uint64_t time, delay;
};

#pragma GCC visibility push(hidden)

extern THREAD_LOCAL struct account account;

/* Gives the calling thread its first share. One that comes unannounced starts without debt. */
void delays_open(uint64_t delay);

/*
 * Launchers and shells are never held back. A process joins once it runs a candidate, a runtime
 * call or a progress point.
 */
void delays_join(void);

/* Adds time that the calling thread has saved, and that the others now owe. */
void delays_save(uint64_t nanoseconds);

/* What the calling thread owes and can pay now; 0 if that is too little to sleep for. */
uint64_t delays_owed(void);

void delays_pay(void);

/* Settles up, and returns what delays_wait_end() needs. */
struct wait delays_wait_begin(enum activity activity);

/*
 * A thread that another one has `woken` is let off the delay that came up meanwhile, though by no
 * more than it has waited.
 */
void delays_wait_end(struct wait begun, bool woken);

/* Lets the calling thread off any debt up to `delay`. */
void delays_forgive(uint64_t delay);

#pragma GCC visibility pop

/* Comes before whatever may wake another thread, which will take it that we have paid. */
static inline void delays_settle(void)
{
	board_notice_progress(causal_board);
	if (account.delay < board_delay(causal_board))
		delays_pay();
}

static inline void activity_set(enum activity activity)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	__atomic_store_n(&account.activity, (uint8_t)activity, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}
