#include "agent/causal/delays.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A pause looks this often at whether the rest of it has been forgiven. */
#define NAP_NS 10000000
/* What Linux's default timer slack adds to a sleep; more than the limit is preemption. */
#define OVERSLEEP_FIRST_NS 50000
#define OVERSLEEP_LIMIT_NS 200000

THREAD_LOCAL struct account account;
static bool joined;

void delays_open(uint64_t delay)
{
	account.delay = delay;
	account.oversleep = OVERSLEEP_FIRST_NS;
	account.open = true;
}

void delays_join(void)
{
	if (!LOAD(joined))
		STORE(joined, true);
}

void delays_forgive(uint64_t delay)
{
	if (account.delay < delay)
		account.delay = delay;
}

static void account_update(void)
{
	if (!account.open)
		delays_open(board_delay(causal_board));
	delays_forgive(LOAD(causal_board->forgiven));
}

void delays_save(uint64_t nanoseconds)
{
	account_update();
	account.delay += nanoseconds;
	board_raise_delay(causal_board, account.delay);
}

uint64_t delays_owed(void)
{
	if (!LOAD(joined) || account.call_depth > 0 || account.activity == ACTIVITY_PAYING)
		return 0;
	account_update();

	uint64_t delay = board_delay(causal_board);
	if (account.exempt)
		delays_forgive(delay);
	return delay > account.delay + account.oversleep / 2 ? delay - account.delay : 0;
}

/* Books the time that it really took. The raw system call is no cancellation point. */
static void nap(uint64_t nanoseconds)
{
	uint64_t asked = nanoseconds > account.oversleep ? nanoseconds - account.oversleep : 1;
	uint64_t start = board_time();

	syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = (long)asked }, NULL);

	uint64_t slept = board_time() - start;
	account.delay += slept;
	if (slept - asked < OVERSLEEP_LIMIT_NS)
		account.oversleep = (7 * account.oversleep + slept - asked) / 8;
}

static void sleep_off(uint64_t debt)
{
	uint64_t goal = account.delay + debt;
	enum activity activity = account.activity;
	int saved_errno = errno;

	activity_set(ACTIVITY_PAYING);
	do {
		nap(goal - account.delay < NAP_NS ? goal - account.delay : NAP_NS);
		account_update();
	} while (account.delay + account.oversleep / 2 < goal);
	activity_set(activity);
	errno = saved_errno;
}

void delays_pay(void)
{
	uint64_t debt = delays_owed();

	/*
	 * More comes up while we sleep. Where it comes as fast as we pay, the selected code may be
	 * waiting for this very thread, which must then go on.
	 */
	for (uint64_t limit = UINT64_MAX; debt > 0 && debt < limit; debt = delays_owed()) {
		sleep_off(debt);
		limit = debt - debt / 32;
	}
}

struct wait delays_wait_begin(enum activity activity)
{
	delays_settle();
	if (account.activity != ACTIVITY_PAYING)
		activity_set(activity);
	return (struct wait){ board_time(), board_delay(causal_board) };
}

void delays_wait_end(struct wait begun, bool woken)
{
	/* A signal handler of the program's has interrupted a pause. */
	if (account.activity == ACTIVITY_PAYING)
		return;

	uint64_t delay = board_delay(causal_board);
	if (woken && delay > begun.delay && account.call_depth == 0) {
		uint64_t grown = delay - begun.delay, waited = board_time() - begun.time;
		uint64_t credited = account.delay + (grown < waited ? grown : waited);

		delays_forgive(credited < delay ? credited : delay);
	}
	activity_set(ACTIVITY_RUNNING);
	delays_settle();
}
