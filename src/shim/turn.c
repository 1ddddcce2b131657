#include "shim/turn.h"

#include "base/guard.h"
#include "base/macro.h"

/* A waiter may hold the loader's lock, which the holder may need: then only time frees both. */
enum {
	PATIENCE_SECONDS = 2
};

static pthread_cond_t changed;
static bool changed_is_ready;
static bool held;
static bool abandoned;
static pthread_t holder;
static struct tool *client;

bool turn_is_free(void)
{
	return !held;
}

bool turn_is_foreign(void)
{
	/* A child's new thread may have the identity of one that it lost. */
	return held && (abandoned || holder != pthread_self());
}

bool turn_is_mine(void)
{
	return held && !turn_is_foreign();
}

void turn_after_fork(void)
{
	changed_is_ready = false;
	abandoned = turn_is_foreign();
}

static void prepare_condition(void)
{
	pthread_condattr_t attributes;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&changed, &attributes);
	pthread_condattr_destroy(&attributes);
	changed_is_ready = true;
}

bool turn_wait_until(bool (*done)(const void *data), const void *data)
{
	struct timespec deadline;

	if (done(data) || abandoned)
		return done(data);
	if (!changed_is_ready)
		prepare_condition();
	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += PATIENCE_SECONDS;
	while (!done(data) && guard_wait(&changed, &deadline) == 0)
		;
	return done(data);
}

void turn_notify(void)
{
	if (changed_is_ready)
		pthread_cond_broadcast(&changed);
}

static bool is_free(UNUSED const void *data)
{
	return !held;
}

enum turn_result turn_take(void)
{
	if (abandoned)
		return TURN_ABANDONED;
	if (turn_is_mine())
		return TURN_NESTED;
	if (!turn_wait_until(is_free, NULL))
		return TURN_BUSY;
	held = true;
	holder = pthread_self();
	return TURN_TAKEN;
}

void turn_release(void)
{
	held = false;
	turn_notify();
}

struct tool *turn_client(void)
{
	return turn_is_foreign() ? NULL : client;
}

void turn_set_client(struct tool *tool)
{
	client = tool;
}
