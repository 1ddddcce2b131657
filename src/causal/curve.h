/* The statistics of one candidate by one measure. */
#pragma once

#include "causal/analysis.h"

/* One experiment: `cost` nanoseconds for `visits` visits. */
struct observation {
	const struct run *run;
	int speedup;
	double cost, visits;
};

/* How far experiments that are alike differ. */
struct scatter {
	double squares;
	unsigned int degrees_of_freedom;
};

/* Adds to `scatter`. */
void scatter_measure(struct scatter *scatter, const GArray *observations);

/*
 * Null without a baseline and a speed-up. `others` serves where the candidate has too few repeats
 * of its own. Gains are multiplied by `share`, the part of the run for which they hold.
 */
struct curve *curve_new(const char *selected, const GArray *observations, struct scatter others,
			double share);
void curve_free(void *curve);

/* Fills in what the curve says at that speed-up, and the verdict. */
void curve_judge(struct curve *curve, int reference);
