/* Reads what `rocreg causal` has written, and makes up profiles with known answers. */
#pragma once

#include "causal/files.h"
#include "support/support.h"

#define CAUSAL ROCREG "causal "
#define EXACT_SOURCE "causal/fixtures/exact.c"
#define WORKLOAD "\"$FIXTURES/causal-workload\" "

GPtrArray *must_load(const char *path);

/* These fail the test if there is no such thing. */
const struct ranking *must_find_ranking(const struct analysis *analysis, const char *point,
					bool is_latency);
const struct curve *must_find_curve(const struct ranking *ranking, const char *selected);
struct estimate must_find_estimate(const struct curve *curve, int speedup);

/* Adds an experiment in which each of ten visits to "round" took `period` nanoseconds. */
struct experiment *made_up(struct run *run, const char *selected, int speedup, double period);
