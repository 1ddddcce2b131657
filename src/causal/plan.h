/* Which experiments to make, in which order. The same seed gives each candidate the same order. */
#pragma once

#include "causal/survey.h"

#define DEFAULT_SPEEDUPS "10,20,30,50,70,90"
#define DEFAULT_END_TO_END_SPEEDUPS "20,50"

/* A round is a baseline between two speed-ups, so that a drifting machine favours neither. */
#define ROUND_LENGTH 3

typedef struct plan plan_t;

/* Reads "10,25,40-80:20". The result is ints in order, without 0: a baseline is always taken. */
GArray *speedups_parse(const char *text, GError **error);

/* `speedups` is borrowed. */
struct plan *plan_new(const GArray *speedups, uint32_t seed);
void plan_free(struct plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan_t, plan_free)

/* The candidates that are running now and worth trying, the most deserving first. */
GPtrArray *plan_choose(struct plan *plan, const struct survey *survey);

/* The next speed-up for that candidate. Each comes once before any comes again. */
int plan_next_speedup(struct plan *plan, const char *candidate);
