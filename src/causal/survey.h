/* Where the program spends its time, from the samples and call times on the board. */
#pragma once

#include "causal/candidates.h"
#include "causal/contention.h"
#include "causal/results.h"

typedef struct survey {
	struct candidates candidates;
	struct contention *contention;
	GHashTable *stacks; /* not yet digested, with their microseconds */
	uint64_t samples_read, stacks_digested;
	uint64_t call_time_seen[BOARD_CALLS];
	bool has_faded; /* since the last digest */
	double waited;  /* for a CPU, between the last two digests; see contention.h */
	double latest, recent, total; /* as in a candidate, for all code */
} survey_t;

struct survey *survey_new(struct board *board, const struct scope *scope);
void survey_free(struct survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(survey_t, survey_free)

/* Takes new samples off the board. This is quick, and is needed every few milliseconds. */
void survey_poll(struct survey *survey);

/* Adds them to the candidates. It may read debug information, so do it between experiments. */
void survey_digest(struct survey *survey);

/* Drops what has come since the last digest. */
void survey_skip(struct survey *survey);

/* Tells an experiment what went on between the last two digests. */
void survey_describe(const struct survey *survey, const struct candidate *candidate,
		     struct experiment *experiment);

/* Writes the totals, and which build they are of, into `run`. */
void survey_conclude(struct survey *survey, struct run *run);
