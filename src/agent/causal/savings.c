#include "agent/causal/savings.h"

/* What is held at the end of an experiment is lost to it, so beyond this it is saved at once. */
#define HITS_HELD 3
/* No pause could be short enough for such a leg, so timing it would only slow it down. */
#define BRIEF_LEG_NS 2000

THREAD_LOCAL struct savings savings;

static struct holding *holding_add(void)
{
	struct holding *holding = &savings.holdings[savings.next_victim++ % HOLDING_LIMIT];

	delays_save(holding->amount);
	*holding = (struct holding){ .leg = savings.leg };
	return holding;
}

static void release(struct holding *holding, uint64_t now, uint64_t most_kept)
{
	uint64_t amount = savings.since ? (now - savings.since) * savings.setting.percent / 100 : 0;

	if (amount > holding->amount)
		amount = holding->amount;
	if (holding->amount - amount > most_kept)
		amount = holding->amount - most_kept;
	savings.since = now;
	holding->amount -= amount;
	delays_save(amount);
}

void savings_release(void)
{
	enum activity activity = account.activity;

	/* Samples keep out meanwhile. */
	activity_set(ACTIVITY_PAYING);

	struct holding *holding = holding_of_leg();
	uint64_t now = board_time();
	if (savings.setting.word != LOAD(causal_board->setting.word)) {
		savings.setting.word = 0;
	} else if (holding && activity != ACTIVITY_PAYING) {
		holding->is_brief = now - savings.began < BRIEF_LEG_NS;
		release(holding, now, holding->is_brief ? 0 : UINT64_MAX);
	}
	savings.since = 0;
	activity_set(activity);
}

void savings_flush(void)
{
	for (size_t i = 0; i < HOLDING_LIMIT; i++) {
		if (savings.setting.word == LOAD(causal_board->setting.word))
			delays_save(savings.holdings[i].amount);
		savings.holdings[i].amount = 0;
	}
}

void savings_sample(union board_setting setting, uint64_t hit)
{
	uint64_t worth = hit * setting.percent / 100, now = board_time();

	if (savings.setting.word != setting.word) {
		if (!hit)
			return;
		savings = (struct savings){ .leg = savings.leg, .since = now - hit };
		savings.setting = setting;
	}

	struct holding *holding = holding_of_leg();
	if (!holding && !hit)
		return;
	if (!holding)
		holding = holding_add();
	holding->amount += worth;
	release(holding, now, hit ? HITS_HELD * worth : UINT64_MAX);
}
