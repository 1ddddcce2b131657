/* Coz's format: lines of a type and tab-separated key=value fields. Its viewer skips our extras. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/macro.h"
#include "causal/files.h"
#include "report/lines.h"

struct reader {
	GPtrArray *profile;
	struct run *run;
	struct experiment *experiment;
	char **fields;
	const char *bad_key; /* the first on this line that is missing or unreadable */
};

static const char *field_value(const char *field, const char *key)
{
	return starts_with(field, key) && field[strlen(key)] == '=' ? field + strlen(key) + 1
								    : NULL;
}

/* A null `fallback` makes the field a required one. */
static const char *read_text(struct reader *reader, const char *key, const char *fallback)
{
	for (char **field = reader->fields + 1; *field; field++) {
		if (field_value(*field, key))
			return field_value(*field, key);
	}
	if (!fallback && !reader->bad_key)
		reader->bad_key = key;
	return fallback ? fallback : "";
}

static uint64_t read_count(struct reader *reader, const char *key, const char *fallback)
{
	guint64 value = 0;

	if (!g_ascii_string_to_unsigned(read_text(reader, key, fallback), 10, 0, G_MAXINT64, &value,
					NULL) &&
	    !reader->bad_key)
		reader->bad_key = key;
	return value;
}

static double read_real(struct reader *reader, const char *key, double limit)
{
	const char *text = read_text(reader, key, NULL);
	char *end;
	double value = g_ascii_strtod(text, &end);

	if (end != text && !*end && value >= 0 && value <= limit)
		return value;
	if (!reader->bad_key)
		reader->bad_key = key;
	return 0;
}

static void read_startup(struct reader *reader)
{
	struct run *run = reader->run = results_add_run(reader->profile);

	reader->experiment = NULL;
	run->start = read_count(reader, "time", NULL);
	run->command = results_string(read_text(reader, "command", ""));
	run->binary = results_string(read_text(reader, "binary", ""));
	run->build = results_string(read_text(reader, "build", ""));
	run->seed = read_count(reader, "seed", "0");
}

static void read_runtime(struct reader *reader)
{
	reader->run->duration = read_count(reader, "time", NULL);
	reader->run->samples = read_count(reader, "all-samples", "0");
	for (char **field = reader->fields + 1; *field; field++) {
		if (field_value(*field, "note"))
			run_add_note(reader->run, "%s", field_value(*field, "note"));
	}
}

static void read_experiment(struct reader *reader)
{
	int speedup = (int)lround(100 * read_real(reader, "speedup", 1));
	struct experiment *experiment = reader->experiment =
		run_add_experiment(reader->run, read_text(reader, "selected", NULL), speedup);

	experiment->duration = read_count(reader, "duration", NULL);
	experiment->selected_samples = read_count(reader, "selected-samples", "0");
	experiment->samples = read_count(reader, "all-samples", "0");
}

static void read_point(struct reader *reader, bool is_latency)
{
	struct visits visits = {
		.point = results_string(read_text(reader, "name", NULL)),
		.is_latency = is_latency,
		.count = read_count(reader, is_latency ? "departures" : "delta", NULL),
	};

	if (is_latency) {
		visits.arrivals = read_count(reader, "arrivals", NULL);
		visits.in_flight = read_real(
			reader, *read_text(reader, "in-flight", "") ? "in-flight" : "difference",
			IN_FLIGHT_LIMIT);
	}
	g_array_append_val(reader->experiment->visits, visits);
}

static void read_samples(struct reader *reader)
{
	struct sample_count count = {
		.location = results_string(read_text(reader, "location", NULL)),
		.count = read_count(reader, "count", NULL),
	};

	g_array_append_val(reader->run->sample_counts, count);
}

static bool read_record(struct reader *reader, GError **error)
{
	const char *type = reader->fields[0];
	bool is_latency = streq(type, "latency-point");

	if (read_count(reader, "version", "0") > RESULTS_VERSION)
		return error_set(error, "it was written by a later rocreg; update this one");
	if (!reader->run && !streq(type, "startup"))
		reader->run = results_add_run(reader->profile);

	if (streq(type, "startup")) {
		read_startup(reader);
	} else if (streq(type, "experiment")) {
		read_experiment(reader);
	} else if (is_latency || streq(type, "throughput-point") || streq(type, "progress-point")) {
		if (!reader->experiment)
			return error_set(error, "a progress point comes before any experiment");
		read_point(reader, is_latency);
	} else if (streq(type, "runtime")) {
		read_runtime(reader);
	} else if (streq(type, "samples")) {
		read_samples(reader);
	} else if (!streq(type, "shutdown")) {
		return error_set(error, "\"%.40s\" is no record of a .coz file", type);
	}
	return !reader->bad_key ||
	       error_set(error, "\"%s\" is missing or not a valid number", reader->bad_key);
}

static bool read_line(char *line, void *data, GError **error)
{
	g_auto(GStrv) fields = g_strsplit(line, "\t", -1);
	struct reader *reader = data;

	reader->fields = fields;
	return read_record(reader, error);
}

bool results_parse_coz(GPtrArray *profile, const char *bytes, size_t size, GError **error)
{
	return lines_read(bytes, size, read_line, &(struct reader){ .profile = profile }, error);
}

static void render_experiment(GString *out, const struct experiment *experiment)
{
	g_string_append_printf(out,
			       "experiment\tselected=%s\tspeedup=%.2f\tduration=%" PRIu64
			       "\tselected-samples=%" PRIu64 "\tall-samples=%" PRIu64 "\n",
			       experiment->selected, experiment->speedup / 100.0,
			       experiment->duration, experiment->selected_samples,
			       experiment->samples);
	for (guint i = 0; i < experiment->visits->len; i++) {
		const struct visits *visits = &g_array_index(experiment->visits, struct visits, i);

		if (!visits->is_latency) {
			g_string_append_printf(out,
					       "throughput-point\tname=%s\tdelta=%" PRIu64 "\n",
					       visits->point, visits->count);
			continue;
		}
		/* Coz's viewer reads `difference` as an integer, and divides by it. */
		g_string_append_printf(out,
				       "latency-point\tname=%s\tarrivals=%" PRIu64
				       "\tdepartures=%" PRIu64
				       "\tdifference=%.0f\tin-flight=%.9g\n",
				       visits->point, visits->arrivals, visits->count,
				       MAX(visits->in_flight, 1), visits->in_flight);
	}
}

static void render_run(GString *out, const struct run *run)
{
	g_string_append_printf(out,
			       "startup\ttime=%" PRIu64 "\tversion=%d\tseed=%" PRIu64
			       "\tcommand=%s\tbinary=%s\tbuild=%s\n",
			       run->start, RESULTS_VERSION, run->seed, run->command, run->binary,
			       run->build);
	for (guint i = 0; i < run->experiments->len; i++)
		render_experiment(out, &g_array_index(run->experiments, struct experiment, i));
	g_string_append_printf(out, "runtime\ttime=%" PRIu64 "\tall-samples=%" PRIu64,
			       run->duration, run->samples);
	for (guint i = 0; i < run->notes->len; i++)
		g_string_append_printf(out, "\tnote=%s", (const char *)run->notes->pdata[i]);
	g_string_append_c(out, '\n');
	for (guint i = 0; i < run->sample_counts->len; i++) {
		const struct sample_count *count =
			&g_array_index(run->sample_counts, struct sample_count, i);

		g_string_append_printf(out, "samples\tlocation=%s\tcount=%" PRIu64 "\n",
				       count->location, count->count);
	}
}

GString *results_render_coz(GPtrArray *profile)
{
	GString *out = g_string_new(NULL);

	for (guint i = 0; i < profile->len; i++)
		render_run(out, profile->pdata[i]);
	return out;
}
