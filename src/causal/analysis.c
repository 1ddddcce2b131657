#include "causal/analysis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "causal/curve.h"
#include "elf/intern.h"

/* Code that is this much rarer in the run than in its experiments belongs to one phase. */
#define PHASE_SHARE 0.75
#define PHASE_MINIMUM_SAMPLES 200
/* In points. */
#define NOISY_ERROR 5

/* What has been seen of one point by one measure. */
struct evidence {
	struct ranking *ranking;
	GHashTable *by_candidate; /* arrays of struct observation */
	double baseline_cost, baseline_visits;
	bool is_derived; /* the throughput of a latency point */
};

struct candidate_samples {
	double in_experiments, all_in_experiments, in_runs;
};

struct gathering {
	GHashTable *evidence[2]; /* by point, for throughput and for latency */
	GHashTable *samples;     /* by candidate */
	double all_samples;
};

static void ranking_free(void *ranking)
{
	g_ptr_array_unref(((struct ranking *)ranking)->curves);
	g_free(ranking);
}

static void evidence_free(void *data)
{
	struct evidence *evidence = data;

	g_clear_pointer(&evidence->ranking, ranking_free);
	g_hash_table_unref(evidence->by_candidate);
	g_free(evidence);
}

static struct evidence *evidence_for(struct gathering *gathering, const char *point,
				     bool is_latency)
{
	struct evidence *evidence = g_hash_table_lookup(gathering->evidence[is_latency], point);

	if (evidence)
		return evidence;
	evidence = g_new0(struct evidence, 1);
	evidence->ranking = g_new0(struct ranking, 1);
	evidence->ranking->point = point;
	evidence->ranking->is_latency = is_latency;
	evidence->ranking->curves = g_ptr_array_new_with_free_func(curve_free);
	evidence->by_candidate =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	g_hash_table_insert(gathering->evidence[is_latency], (char *)point, evidence);
	return evidence;
}

static void evidence_add(struct evidence *evidence, const char *selected, struct observation seen)
{
	GArray *observations = g_hash_table_lookup(evidence->by_candidate, selected);

	if (seen.visits == 0 || (seen.speedup == 0 && seen.cost == 0))
		return;
	if (!observations) {
		observations = g_array_new(FALSE, FALSE, sizeof(seen));
		g_hash_table_insert(evidence->by_candidate, (char *)selected, observations);
	}
	g_array_append_val(observations, seen);
	evidence->ranking->experiments++;
	if (seen.speedup == 0) {
		evidence->baseline_cost += seen.cost;
		evidence->baseline_visits += seen.visits;
	}
}

static struct candidate_samples *samples_for(struct gathering *gathering, const char *selected)
{
	if (!g_hash_table_contains(gathering->samples, selected))
		g_hash_table_insert(gathering->samples, (char *)selected,
				    g_new0(struct candidate_samples, 1));
	return g_hash_table_lookup(gathering->samples, selected);
}

static void gather_experiment(struct gathering *gathering, const struct run *run,
			      const struct experiment *experiment)
{
	struct candidate_samples *samples = samples_for(gathering, experiment->selected);

	samples->in_experiments += (double)experiment->selected_samples;
	samples->all_in_experiments += (double)experiment->samples;
	for (guint i = 0; i < experiment->visits->len; i++) {
		const struct visits *visits = &g_array_index(experiment->visits, struct visits, i);
		struct observation seen = { run, experiment->speedup, (double)experiment->duration,
					    (double)visits->count };
		struct evidence *throughput = evidence_for(gathering, visits->point, false);

		throughput->is_derived = visits->is_latency;
		evidence_add(throughput, experiment->selected, seen);
		/* Little's law: the time that all requests spent in flight, for each that left. */
		seen.cost *= visits->in_flight;
		if (visits->is_latency)
			evidence_add(evidence_for(gathering, visits->point, true),
				     experiment->selected, seen);
	}
}

static void gather_run(struct gathering *gathering, const struct run *run)
{
	for (guint i = 0; i < run->experiments->len; i++)
		gather_experiment(gathering, run,
				  &g_array_index(run->experiments, struct experiment, i));
	for (guint i = 0; i < run->sample_counts->len; i++) {
		const struct sample_count *count =
			&g_array_index(run->sample_counts, struct sample_count, i);

		samples_for(gathering, count->location)->in_runs += (double)count->count;
	}
	gathering->all_samples += (double)run->samples;
}

/* Code is tried while it runs. If that is one phase only, the whole run gains that much less. */
static double phase_share(struct gathering *gathering, const char *selected)
{
	const struct candidate_samples *samples = samples_for(gathering, selected);

	if (samples->in_experiments < PHASE_MINIMUM_SAMPLES || samples->all_in_experiments == 0 ||
	    samples->in_runs == 0 || gathering->all_samples == 0)
		return 1;

	double share = (samples->in_runs / gathering->all_samples) /
		       (samples->in_experiments / samples->all_in_experiments);
	return share < PHASE_SHARE ? share : 1;
}

static int reference_choose(const GPtrArray *curves)
{
	int reference = G_MAXINT;

	for (guint i = 0; i < curves->len; i++) {
		const GArray *estimates = ((struct curve *)curves->pdata[i])->estimates;

		for (guint j = 1; j < estimates->len; j++) {
			int speedup = g_array_index(estimates, struct estimate, j).speedup;
			int nearer = abs(reference - PREFERRED_REFERENCE) -
				     abs(speedup - PREFERRED_REFERENCE);

			if (nearer > 0 || (nearer == 0 && speedup < reference))
				reference = speedup;
		}
	}
	return reference;
}

static int curve_compare(const void *left, const void *right)
{
	const struct curve *a = *(struct curve *const *)left, *b = *(struct curve *const *)right;

	if (a->verdict != b->verdict)
		return (int)a->verdict - (int)b->verdict;
	if (a->at_reference.gain != b->at_reference.gain)
		return a->at_reference.gain < b->at_reference.gain ? 1 : -1;
	return strcmp(a->selected, b->selected);
}

static void evidence_rank(struct evidence *evidence, struct gathering *gathering)
{
	struct ranking *ranking = evidence->ranking;
	struct scatter scatter = { 0 };
	void *selected, *observations;
	GHashTableIter each;

	g_hash_table_iter_init(&each, evidence->by_candidate);
	while (g_hash_table_iter_next(&each, NULL, &observations))
		scatter_measure(&scatter, observations);
	g_hash_table_iter_init(&each, evidence->by_candidate);
	while (g_hash_table_iter_next(&each, &selected, &observations)) {
		struct curve *curve = curve_new(selected, observations, scatter,
						phase_share(gathering, selected));

		if (curve)
			g_ptr_array_add(ranking->curves, curve);
	}
	ranking->baseline = evidence->baseline_cost / MAX(evidence->baseline_visits, 1);
	ranking->reference = reference_choose(ranking->curves);
	for (guint i = 0; i < ranking->curves->len; i++)
		curve_judge(ranking->curves->pdata[i], ranking->reference);
	g_ptr_array_sort(ranking->curves, curve_compare);
}

static int evidence_compare(const void *left, const void *right)
{
	const struct evidence *a = left, *b = right;

	if (a->is_derived != b->is_derived)
		return a->is_derived - b->is_derived;
	if (a->ranking->is_latency != b->ranking->is_latency)
		return a->ranking->is_latency - b->ranking->is_latency;
	if (a->ranking->experiments != b->ranking->experiments)
		return a->ranking->experiments < b->ranking->experiments ? 1 : -1;
	return strcmp(a->ranking->point, b->ranking->point);
}

static void note_add(struct analysis *analysis, const char *note)
{
	g_ptr_array_add(analysis->notes, (char *)note);
}

/* A program that has been changed since says nothing about today's. The runs stay in the file. */
static GPtrArray *runs_of_latest_builds(GPtrArray *profile)
{
	g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
	GPtrArray *runs = g_ptr_array_new();

	for (guint i = 0; i < profile->len; i++) {
		struct run *run = profile->pdata[i],
			   *other = g_hash_table_lookup(latest, run->binary);

		if (!other || other->start <= run->start)
			g_hash_table_insert(latest, (char *)run->binary, run);
	}
	for (guint i = 0; i < profile->len; i++) {
		struct run *run = profile->pdata[i];

		if (((struct run *)g_hash_table_lookup(latest, run->binary))->build == run->build)
			g_ptr_array_add(runs, run);
	}
	return runs;
}

static void explain_doubts(struct analysis *analysis, const GPtrArray *runs)
{
	if (analysis->rankings->len == 0) {
		if (analysis->notes->len == 0 && runs->len > 0)
			note_add(analysis,
				 "no curves: no candidate has both a baseline and a speed-up yet");
		return;
	}

	const struct ranking *ranking = analysis->rankings->pdata[0];
	const struct curve *top = ranking->curves->pdata[0];
	if (!(top->at_reference.error <= NOISY_ERROR))
		note_add(
			analysis,
			"the profile is noisy: the run was too short for so many candidates and speed-ups; repeat it (runs add up), or narrow --function and --speedups");
}

static void explain_pooling(struct analysis *analysis, const GPtrArray *runs)
{
	const char *first = results_other_command(runs, NULL);
	const char *second = results_other_command(runs, first);

	if (!second)
		return;

	g_autofree char *note = g_strdup_printf(
		"the curves pool runs of different commands, such as \"%s\" and \"%s\"", first,
		second);
	note_add(analysis, intern(note));
}

static void notes_collect(struct analysis *analysis, const GPtrArray *runs, guint left_out)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autofree char *changed =
		g_strdup_printf("%u earlier run%s left out: the program has been rebuilt since",
				left_out, left_out == 1 ? " is" : "s are");

	for (guint i = 0; i < runs->len; i++) {
		const struct run *run = runs->pdata[i];

		/* Why an earlier run came back empty no longer matters. */
		if (run->experiments->len == 0 && i + 1 < runs->len)
			continue;
		for (guint j = 0; j < run->notes->len; j++) {
			if (g_hash_table_add(seen, run->notes->pdata[j]))
				note_add(analysis, run->notes->pdata[j]);
		}
	}
	explain_doubts(analysis, runs);
	explain_pooling(analysis, runs);
	if (left_out > 0)
		note_add(analysis, intern(changed));
}

struct analysis *analysis_new(GPtrArray *profile)
{
	g_autoptr(GPtrArray) runs = runs_of_latest_builds(profile);
	g_autoptr(GHashTable) throughput = g_hash_table_new_full(NULL, NULL, NULL, evidence_free);
	g_autoptr(GHashTable) latency = g_hash_table_new_full(NULL, NULL, NULL, evidence_free);
	g_autoptr(GHashTable) samples = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct gathering gathering = { .evidence = { throughput, latency }, .samples = samples };
	struct analysis *analysis = g_new0(struct analysis, 1);

	for (guint i = 0; i < runs->len; i++)
		gather_run(&gathering, runs->pdata[i]);

	g_autoptr(GList) all = g_list_sort(g_list_concat(g_hash_table_get_values(throughput),
							 g_hash_table_get_values(latency)),
					   evidence_compare);
	analysis->rankings = g_ptr_array_new_with_free_func(ranking_free);
	for (GList *item = all; item; item = item->next) {
		struct evidence *evidence = item->data;

		evidence_rank(evidence, &gathering);
		if (evidence->ranking->curves->len > 0)
			g_ptr_array_add(analysis->rankings, g_steal_pointer(&evidence->ranking));
	}
	analysis->notes = g_ptr_array_new();
	notes_collect(analysis, runs, profile->len - runs->len);
	return analysis;
}

void analysis_free(struct analysis *analysis)
{
	g_ptr_array_unref(analysis->rankings);
	g_ptr_array_unref(analysis->notes);
	g_free(analysis);
}
