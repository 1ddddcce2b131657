#include "agent/causal/savings.h"

/* What is held at the end of an experiment is lost to it, so beyond this it is saved at once. */
#define HITS_HELD 3
/* No pause could be short enough for such a leg, so timing it would only slow it down. */
#define BRIEF_LEG_NS 2000

THREAD_LOCAL struct savings savings;

static uint64_t *held_for_leg(void)
{
	for (size_t i = 0; i < HELD_LIMIT; i++) {
		if (savings.held[i].leg == savings.leg)
			return &savings.held[i].amount;
	}
	return NULL;
}

static uint64_t *held_add_leg(void)
{
	unsigned int victim = savings.next_victim++ % HELD_LIMIT;

	delays_save(savings.held[victim].amount);
	savings.held[victim].leg = savings.leg;
	savings.held[victim].amount = 0;
	return &savings.held[victim].amount;
}

static void release(uint64_t *held, uint64_t most_kept)
{
	uint64_t now = board_time();
	uint64_t amount = savings.since ? (now - savings.since) * savings.setting.percent / 100 : 0;

	if (amount > *held)
		amount = *held;
	if (*held - amount > most_kept)
		amount = *held - most_kept;
	savings.since = now;
	*held -= amount;
	delays_save(amount);
}

void savings_release(void)
{
	enum activity activity = account.activity;

	/* Samples keep out meanwhile. */
	activity_set(ACTIVITY_PAYING);

	uint64_t *held = held_for_leg();
	bool is_brief = board_time() - savings.since < BRIEF_LEG_NS && !savings.was_sampled;
	if (savings.setting.word != LOAD(causal_board->setting.word))
		savings.setting.word = savings.since = 0;
	else if (held && activity != ACTIVITY_PAYING)
		release(held, is_brief ? 0 : UINT64_MAX);
	activity_set(activity);
}

void savings_flush(void)
{
	for (size_t i = 0; i < HELD_LIMIT; i++) {
		if (savings.setting.word == LOAD(causal_board->setting.word))
			delays_save(savings.held[i].amount);
		savings.held[i].amount = 0;
	}
}

void savings_sample(union board_setting setting, uint64_t hit)
{
	uint64_t worth = hit * setting.percent / 100;

	if (savings.setting.word != setting.word) {
		if (!hit)
			return;
		savings = (struct savings){ .leg = savings.leg, .since = board_time() - hit };
		savings.setting = setting;
	}

	uint64_t *held = held_for_leg();
	if (!held && !hit)
		return;
	if (!held)
		held = held_add_leg();
	savings.was_sampled = true;
	*held += worth;
	release(held, hit ? HITS_HELD * worth : UINT64_MAX);
}
