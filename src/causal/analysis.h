/* From experiments to speed-up curves, and what they say is worth doing. */
#pragma once

#include <stdio.h>

#include "causal/results.h"

/* Curves are compared at the speed-up that is nearest to this one. */
#define PREFERRED_REFERENCE 50

struct estimate {
	int speedup;
	double gain;  /* percent off the time per visit, or off the latency */
	double error; /* half of the 95% confidence interval; NAN without repeated experiments */
	unsigned int experiments;
};

/* In the order of a ranking. */
enum verdict {
	VERDICT_PAYS,
	VERDICT_UNCLEAR,
	VERDICT_NO_GAIN,
	VERDICT_HURTS,
};

struct curve {
	const char *selected;
	GArray *estimates; /* by speed-up, from 0 */
	struct estimate at_reference;
	struct estimate best; /* the smallest speed-up that gains about as much as any */
	enum verdict verdict;
};

/* The candidates, best first, by one measure of one progress point. */
struct ranking {
	const char *point;
	bool is_latency;
	double baseline; /* nanoseconds per visit, or of latency */
	int reference;   /* the speed-up at which the curves are compared */
	unsigned int experiments;
	GPtrArray *curves;
};

typedef struct analysis {
	GPtrArray *rankings; /* the best measured first */
	GPtrArray *notes;
} analysis_t;

struct analysis *analysis_new(GPtrArray *profile);
void analysis_free(struct analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(analysis_t, analysis_free)

const char *verdict_name(enum verdict verdict);

/* The tables, with `rows` rows each at most. The notes are left to the caller. */
void analysis_print(const struct analysis *analysis, unsigned int rows, FILE *file);
