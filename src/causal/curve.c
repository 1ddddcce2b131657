/*
 * Each experiment is set against the baseline of its own run, so that runs on faster and slower
 * machines add up. Its variance is taken to fall with its length.
 */
#include "causal/curve.h"

#include <math.h>

#define LEVELS 101
/* With this many degrees of freedom, a set of experiments speaks for its own variance. */
#define ENOUGH_FREEDOM 3
/* In points: less is no gain to speak of, and with more in doubt nothing can be ruled out. */
#define GAIN_NOTICEABLE 0.5
#define GAIN_NEGLIGIBLE 3.0

/* The experiments at one speed-up. `expected` is what their visits cost at the baseline. */
struct level {
	double cost, expected, squares;
	unsigned int count;
};

struct levels {
	struct level at[LEVELS];
	struct scatter scatter;
};

struct total {
	double cost, visits;
};

/* Returns the total of all runs; `by_run` gets each run's. */
static struct total baselines_sum(const GArray *observations, GHashTable *by_run)
{
	struct total all = { 0 };

	for (guint i = 0; i < observations->len; i++) {
		const struct observation *seen =
			&g_array_index(observations, struct observation, i);
		struct total *own = g_hash_table_lookup(by_run, seen->run);

		if (seen->speedup != 0)
			continue;
		if (!own)
			g_hash_table_insert(by_run, (void *)seen->run,
					    own = g_new0(struct total, 1));
		*own = (struct total){ own->cost + seen->cost, own->visits + seen->visits };
		all = (struct total){ all.cost + seen->cost, all.visits + seen->visits };
	}
	return all;
}

static bool levels_fill(struct levels *levels, const GArray *observations)
{
	g_autoptr(GHashTable) by_run = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct total all = baselines_sum(observations, by_run);

	if (all.visits == 0)
		return false;
	for (guint i = 0; i < observations->len; i++) {
		const struct observation *seen =
			&g_array_index(observations, struct observation, i);
		const struct total *own = g_hash_table_lookup(by_run, seen->run);
		const struct total *baseline = own ? own : &all;
		double expected = seen->visits * baseline->cost / baseline->visits;
		struct level *level = &levels->at[seen->speedup];

		level->cost += seen->cost;
		level->expected += expected;
		level->squares += seen->cost * seen->cost / expected;
		level->count++;
	}
	for (struct level *level = levels->at; level < levels->at + LEVELS; level++) {
		if (level->count == 0)
			continue;
		level->squares =
			MAX(0, level->squares - level->cost * level->cost / level->expected);
		levels->scatter.squares += level->squares;
		levels->scatter.degrees_of_freedom += level->count - 1;
	}
	/* Each run's baseline is a mean of its own. */
	levels->scatter.degrees_of_freedom -= g_hash_table_size(by_run) - 1;
	return true;
}

void scatter_measure(struct scatter *scatter, const GArray *observations)
{
	struct levels levels = { 0 };

	if (!levels_fill(&levels, observations))
		return;
	scatter->squares += levels.scatter.squares;
	scatter->degrees_of_freedom += levels.scatter.degrees_of_freedom;
}

/* Student's t for 95%, two-sided. The formula is within 1% from four degrees of freedom on. */
static double student_t(unsigned int degrees_of_freedom)
{
	static const double few[] = { NAN, 12.71, 4.30, 3.18 };
	double freedom = degrees_of_freedom;

	return degrees_of_freedom < G_N_ELEMENTS(few)
		       ? few[degrees_of_freedom]
		       : 1.96 + 2.37 / freedom + 3.4 / (freedom * freedom);
}

static struct estimate level_estimate(const struct levels *levels, int speedup,
				      struct scatter scatter, double share)
{
	const struct level *level = &levels->at[speedup];
	double ratio = level->cost / level->expected;
	double variance =
		scatter.degrees_of_freedom ? scatter.squares / scatter.degrees_of_freedom : NAN;
	double own_variance = level->count > ENOUGH_FREEDOM
				      ? MAX(variance, level->squares / (level->count - 1))
				      : variance;
	double deviation = sqrt(own_variance / level->expected +
				ratio * ratio * variance / levels->at[0].expected);

	return (struct estimate){
		.speedup = speedup,
		.gain = speedup ? 100 * share * (1 - ratio) : 0,
		.error = speedup ? 100 * share * deviation * student_t(scatter.degrees_of_freedom)
				 : 0,
		.experiments = level->count,
	};
}

struct curve *curve_new(const char *selected, const GArray *observations, struct scatter others,
			double share)
{
	struct levels levels = { 0 };

	if (!levels_fill(&levels, observations) || levels.at[0].count == observations->len)
		return NULL;

	struct scatter scatter =
		levels.scatter.degrees_of_freedom >= ENOUGH_FREEDOM ? levels.scatter : others;
	struct curve *curve = g_new0(struct curve, 1);
	curve->selected = selected;
	curve->estimates = g_array_new(FALSE, FALSE, sizeof(struct estimate));
	for (int speedup = 0; speedup < LEVELS; speedup++) {
		if (levels.at[speedup].count == 0)
			continue;

		struct estimate estimate = level_estimate(&levels, speedup, scatter, share);
		g_array_append_val(curve->estimates, estimate);
	}
	return curve;
}

void curve_free(void *curve)
{
	g_array_unref(((struct curve *)curve)->estimates);
	g_free(curve);
}

/* Straight between measured speed-ups, and level after the last. */
static struct estimate curve_at(const struct curve *curve, int speedup)
{
	const struct estimate *after = &g_array_index(curve->estimates, struct estimate, 1);
	const struct estimate *last = after + curve->estimates->len - 2;

	while (after < last && after->speedup < speedup)
		after++;
	if (after->speedup <= speedup)
		return *after;

	const struct estimate *before = after - 1;
	double part = (double)(speedup - before->speedup) / (after->speedup - before->speedup);
	return (struct estimate){
		.speedup = speedup,
		.gain = before->gain + part * (after->gain - before->gain),
		.error = before->error + part * (after->error - before->error),
	};
}

static struct estimate curve_best(const struct curve *curve)
{
	const struct estimate *first = &g_array_index(curve->estimates, struct estimate, 1);
	const struct estimate *top = first;

	for (guint i = 1; i < curve->estimates->len - 1; i++) {
		if (first[i].gain > top->gain)
			top = &first[i];
	}
	while (first->gain < top->gain - fmin(fmax(top->error, 1), fabs(top->gain) / 10))
		first++;
	return *first;
}

void curve_judge(struct curve *curve, int reference)
{
	struct estimate at = curve->at_reference = curve_at(curve, reference);

	curve->best = curve_best(curve);
	if (at.gain - at.error > GAIN_NOTICEABLE)
		curve->verdict = VERDICT_PAYS;
	else if (at.gain + at.error < -GAIN_NEGLIGIBLE)
		curve->verdict = VERDICT_HURTS;
	else if (at.gain + at.error < GAIN_NEGLIGIBLE)
		curve->verdict = VERDICT_NO_GAIN;
	else
		curve->verdict = VERDICT_UNCLEAR;
}
