#include "causal/disturbance.h"

#define TOLERATED_SHARE 0.03

static struct experiment *experiment_at(const struct run *run, guint index)
{
	return &g_array_index(run->experiments, struct experiment, index);
}

static int share_compare(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

static double usual_wait(const struct run *run)
{
	g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(double));

	for (guint i = 0; i < run->experiments->len; i++)
		g_array_append_val(shares, experiment_at(run, i)->waited);
	g_array_sort(shares, share_compare);
	return shares->len > 0 ? g_array_index(shares, double, shares->len / 2) : 0;
}

static bool has_repeat_within(const struct run *run, const struct experiment *experiment,
			      double limit)
{
	for (guint i = 0; i < run->experiments->len; i++) {
		const struct experiment *other = experiment_at(run, i);

		if (other->selected == experiment->selected &&
		    other->speedup == experiment->speedup && other->waited <= limit)
			return true;
	}
	return false;
}

void disturbance_remove(struct run *run)
{
	double usual = usual_wait(run), limit = usual + TOLERATED_SHARE;

	for (guint i = run->experiments->len; usual < BUSY_SHARE && i-- > 0;) {
		if (experiment_at(run, i)->waited > limit &&
		    has_repeat_within(run, experiment_at(run, i), limit))
			g_array_remove_index(run->experiments, i);
	}
}

double disturbance_mean(const struct run *run)
{
	double sum = 0;

	for (guint i = 0; i < run->experiments->len; i++)
		sum += experiment_at(run, i)->waited;
	return sum / MAX(run->experiments->len, 1);
}
