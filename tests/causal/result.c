#include "result.h"

GPtrArray *must_load(const char *path)
{
	GPtrArray *profile = results_new();
	g_autoptr(GError) error = NULL;

	if (!results_load(profile, path, &error))
		fail_msg("%s", error->message);
	return profile;
}

const struct ranking *must_find_ranking(const struct analysis *analysis, const char *point,
					bool is_latency)
{
	for (guint i = 0; i < analysis->rankings->len; i++) {
		const struct ranking *ranking = analysis->rankings->pdata[i];

		if (streq(ranking->point, point) && ranking->is_latency == is_latency)
			return ranking;
	}
	fail_msg("nothing is known of the point \"%s\"", point);
	abort();
}

const struct curve *must_find_curve(const struct ranking *ranking, const char *selected)
{
	for (guint i = 0; i < ranking->curves->len; i++) {
		const struct curve *curve = ranking->curves->pdata[i];

		if (streq(curve->selected, selected))
			return curve;
	}
	fail_msg("%s has no curve", selected);
	abort();
}

struct estimate must_find_estimate(const struct curve *curve, int speedup)
{
	for (guint i = 0; i < curve->estimates->len; i++) {
		if (g_array_index(curve->estimates, struct estimate, i).speedup == speedup)
			return g_array_index(curve->estimates, struct estimate, i);
	}
	fail_msg("%s was not tried at %d%%", curve->selected, speedup);
	abort();
}

struct experiment *made_up(struct run *run, const char *selected, int speedup, double period)
{
	struct experiment *experiment = run_add_experiment(run, selected, speedup);
	struct visits visits = { .point = results_string("round"), .count = 10 };

	experiment->duration = (uint64_t)(10 * period);
	g_array_append_val(experiment->visits, visits);
	return experiment;
}
