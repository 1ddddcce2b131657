/* "runs" is what was measured, and all that is read back. The rest follows from it. */
#include <inttypes.h>
#include <math.h>

#include "causal/files.h"
#include "report/text.h"

/* Starts a member, or with a null `key` an item of an array. */
static void put_key(GString *out, const char *key)
{
	if (!strchr("[{", out->str[out->len - 1]))
		g_string_append_c(out, ',');
	if (key)
		g_string_append_printf(out, "\"%s\":", key);
}

static void put_text(GString *out, const char *key, const char *text)
{
	put_key(out, key);
	text_append_json(out, text);
}

static void put_count(GString *out, const char *key, uint64_t count)
{
	put_key(out, key);
	g_string_append_printf(out, "%" PRIu64, count);
}

static void put_real(GString *out, const char *key, double value)
{
	put_key(out, key);
	if (isfinite(value))
		g_string_append_printf(out, "%.9g", value);
	else
		g_string_append(out, "null");
}

static void put_percent(GString *out, const char *key, double value)
{
	put_real(out, key, round(value * 100) / 100);
}

static void open_array(GString *out, const char *key)
{
	put_key(out, key);
	g_string_append_c(out, '[');
}

/* Each on a line of its own. */
static void open_object(GString *out)
{
	put_key(out, NULL);
	g_string_append(out, "\n{");
}

static void put_notes(GString *out, const GPtrArray *notes)
{
	open_array(out, "notes");
	for (guint i = 0; i < notes->len; i++)
		put_text(out, NULL, notes->pdata[i]);
	g_string_append_c(out, ']');
}

static void put_experiment(GString *out, const struct experiment *experiment)
{
	open_object(out);
	put_text(out, "selected", experiment->selected);
	put_count(out, "speedup", experiment->speedup);
	put_count(out, "duration", experiment->duration);
	put_count(out, "selected_samples", experiment->selected_samples);
	put_count(out, "samples", experiment->samples);
	open_array(out, "points");
	for (guint i = 0; i < experiment->visits->len; i++) {
		const struct visits *visits = &g_array_index(experiment->visits, struct visits, i);

		open_object(out);
		put_text(out, "name", visits->point);
		put_count(out, "visits", visits->count);
		if (visits->is_latency) {
			put_count(out, "arrivals", visits->arrivals);
			put_real(out, "in_flight", visits->in_flight);
		}
		g_string_append_c(out, '}');
	}
	g_string_append(out, "]}");
}

static void put_run(GString *out, const struct run *run)
{
	g_autofree char *start = g_strdup_printf("%" PRIu64, run->start);

	open_object(out);
	/* As a number it would be rounded by any tool that reads JSON into doubles. */
	put_text(out, "start", start);
	put_count(out, "duration", run->duration);
	put_text(out, "command", run->command);
	put_text(out, "binary", run->binary);
	put_text(out, "build", run->build);
	put_count(out, "seed", run->seed);
	put_count(out, "samples", run->samples);
	put_notes(out, run->notes);
	open_array(out, "experiments");
	for (guint i = 0; i < run->experiments->len; i++)
		put_experiment(out, &g_array_index(run->experiments, struct experiment, i));
	g_string_append_c(out, ']');
	open_array(out, "locations");
	for (guint i = 0; i < run->sample_counts->len; i++) {
		const struct sample_count *count =
			&g_array_index(run->sample_counts, struct sample_count, i);

		open_object(out);
		put_text(out, "name", count->location);
		put_count(out, "samples", count->count);
		g_string_append_c(out, '}');
	}
	g_string_append(out, "]}");
}

static void put_estimate(GString *out, const struct estimate *estimate)
{
	put_percent(out, "gain", estimate->gain);
	put_percent(out, "error", estimate->error);
}

static void put_curve(GString *out, const struct curve *curve)
{
	open_object(out);
	put_text(out, "name", curve->selected);
	put_text(out, "verdict", verdict_name(curve->verdict));
	put_estimate(out, &curve->at_reference);
	open_array(out, "curve");
	for (guint i = 0; i < curve->estimates->len; i++) {
		const struct estimate *estimate =
			&g_array_index(curve->estimates, struct estimate, i);

		open_object(out);
		put_count(out, "speedup", estimate->speedup);
		put_estimate(out, estimate);
		put_count(out, "experiments", estimate->experiments);
		g_string_append_c(out, '}');
	}
	g_string_append(out, "]}");
}

static void put_ranking(GString *out, const struct ranking *ranking)
{
	open_object(out);
	put_text(out, "name", ranking->point);
	put_text(out, "measure", ranking->is_latency ? "latency" : "throughput");
	put_real(out, "baseline", round(ranking->baseline));
	put_count(out, "experiments", ranking->experiments);
	put_count(out, "ranked_at", ranking->reference);
	open_array(out, "candidates");
	for (guint i = 0; i < ranking->curves->len; i++)
		put_curve(out, ranking->curves->pdata[i]);
	g_string_append(out, "]}");
}

GString *results_render_json(GPtrArray *profile, const struct analysis *analysis)
{
	GString *out = g_string_new("{");

	put_text(out, "format", RESULTS_JSON_FORMAT);
	put_count(out, "version", RESULTS_VERSION);
	put_notes(out, analysis->notes);
	open_array(out, "points");
	for (guint i = 0; i < analysis->rankings->len; i++)
		put_ranking(out, analysis->rankings->pdata[i]);
	g_string_append_c(out, ']');
	open_array(out, "runs");
	for (guint i = 0; i < profile->len; i++)
		put_run(out, profile->pdata[i]);
	return g_string_append(out, "]}\n");
}
