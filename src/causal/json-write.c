/* "runs" is what was measured, and all that is read back. The rest follows from it. */
#include <inttypes.h>
#include <math.h>

#include "causal/files.h"
#include "report/json-write.h"

static void put_percent(struct json_writer *json, const char *key, double value)
{
	json_put_real(json, key, round(value * 100) / 100);
}

static void put_notes(struct json_writer *json, const GPtrArray *notes)
{
	json_open(json, "notes", '[');
	for (guint i = 0; i < notes->len; i++)
		json_put_text(json, NULL, notes->pdata[i]);
	json_close(json, ']');
}

static void put_experiment(struct json_writer *json, const struct experiment *experiment)
{
	json_open(json, NULL, '{');
	json_put_text(json, "selected", experiment->selected);
	json_put_count(json, "speedup", experiment->speedup);
	json_put_count(json, "duration", experiment->duration);
	json_put_count(json, "selected_samples", experiment->selected_samples);
	json_put_count(json, "samples", experiment->samples);
	json_open(json, "points", '[');
	for (guint i = 0; i < experiment->visits->len; i++) {
		const struct visits *visits = &g_array_index(experiment->visits, struct visits, i);

		json_open(json, NULL, '{');
		json_put_text(json, "name", visits->point);
		json_put_count(json, "visits", visits->count);
		if (visits->is_latency) {
			json_put_count(json, "arrivals", visits->arrivals);
			json_put_real(json, "in_flight", visits->in_flight);
		}
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void put_run(struct json_writer *json, const struct run *run)
{
	g_autofree char *start = g_strdup_printf("%" PRIu64, run->start);

	json_open(json, NULL, '{');
	/* As a number it would be rounded by any tool that reads JSON into doubles. */
	json_put_text(json, "start", start);
	json_put_count(json, "duration", run->duration);
	json_put_text(json, "command", run->command);
	json_put_text(json, "binary", run->binary);
	json_put_text(json, "build", run->build);
	json_put_count(json, "seed", run->seed);
	json_put_count(json, "samples", run->samples);
	put_notes(json, run->notes);
	json_open(json, "experiments", '[');
	for (guint i = 0; i < run->experiments->len; i++)
		put_experiment(json, &g_array_index(run->experiments, struct experiment, i));
	json_close(json, ']');
	json_open(json, "locations", '[');
	for (guint i = 0; i < run->sample_counts->len; i++) {
		const struct sample_count *count =
			&g_array_index(run->sample_counts, struct sample_count, i);

		json_open(json, NULL, '{');
		json_put_text(json, "name", count->location);
		json_put_count(json, "samples", count->count);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void put_estimate(struct json_writer *json, const struct estimate *estimate)
{
	put_percent(json, "gain", estimate->gain);
	put_percent(json, "error", estimate->error);
}

static void put_curve(struct json_writer *json, const struct curve *curve)
{
	json_open(json, NULL, '{');
	json_put_text(json, "name", curve->selected);
	json_put_text(json, "verdict", verdict_name(curve->verdict));
	put_estimate(json, &curve->at_reference);
	json_open(json, "curve", '[');
	for (guint i = 0; i < curve->estimates->len; i++) {
		const struct estimate *estimate =
			&g_array_index(curve->estimates, struct estimate, i);

		json_open(json, NULL, '{');
		json_put_count(json, "speedup", estimate->speedup);
		put_estimate(json, estimate);
		json_put_count(json, "experiments", estimate->experiments);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void put_ranking(struct json_writer *json, const struct ranking *ranking)
{
	json_open(json, NULL, '{');
	json_put_text(json, "name", ranking->point);
	json_put_text(json, "measure", ranking->is_latency ? "latency" : "throughput");
	json_put_real(json, "baseline", round(ranking->baseline));
	json_put_count(json, "experiments", ranking->experiments);
	json_put_count(json, "ranked_at", ranking->reference);
	json_open(json, "candidates", '[');
	for (guint i = 0; i < ranking->curves->len; i++)
		put_curve(json, ranking->curves->pdata[i]);
	json_close(json, ']');
	json_close(json, '}');
}

GString *results_render_json(GPtrArray *profile, const struct analysis *analysis)
{
	struct json_writer writer = { .out = g_string_new(NULL) }, *json = &writer;

	json_open(json, NULL, '{');
	json_put_text(json, "format", RESULTS_JSON_FORMAT);
	json_put_count(json, "version", RESULTS_VERSION);
	put_notes(json, analysis->notes);
	json_open(json, "points", '[');
	for (guint i = 0; i < analysis->rankings->len; i++)
		put_ranking(json, analysis->rankings->pdata[i]);
	json_close(json, ']');
	json_open(json, "runs", '[');
	for (guint i = 0; i < profile->len; i++)
		put_run(json, profile->pdata[i]);
	json_close(json, ']');
	json_close(json, '}');
	return writer.out;
}
