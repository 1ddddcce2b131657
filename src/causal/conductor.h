/* Makes experiments, from a thread of its own, for as long as one run of the program lasts. */
#pragma once

#include "causal/meter.h"
#include "causal/plan.h"
#include "report/background.h"

/* Times are in seconds, and 0 means none given. */
struct timing {
	double wait;     /* before the first experiment */
	double duration; /* of all experiments */
	double length;   /* of each */
};

struct conductor {
	struct board *board;
	struct survey *survey;
	struct plan *plan;
	struct run *run; /* gets the experiments */
	struct timing timing;
	char **points;   /* the progress points to use; null for all */
	bool only_watch; /* makes no experiments, and just keeps the survey going */

	/* The rest is its own. */
	struct meter meter;
	struct background background;
	uint64_t started;
	uint64_t time_experimenting; /* in earlier runs too */
	unsigned int experiments;    /* so far; read it with LOAD() */
};

void conductor_start(struct conductor *conductor);

/* Drops the experiment that is under way. */
void conductor_stop(struct conductor *conductor);
