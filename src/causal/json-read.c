#include "causal/files.h"
#include "report/json-scan.h"

/* The text is known to be JSON. An object is a table from its keys to where their values begin. */
struct reader {
	const char *end;
	GString *text;
	GPtrArray *profile;
	struct run *run;
	struct experiment *experiment;
	const char *bad_key; /* the first that is missing or of the wrong type */
};

/* Anything else than an object has no members. */
static GHashTable *object_at(struct reader *reader, const char *value)
{
	GHashTable *object = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct json_scan scan = { .at = value, .end = reader->end };

	json_expect(&scan, '{');
	for (bool first = true; json_next(&scan, '}', &first); json_skip(&scan)) {
		json_string(&scan, reader->text);
		json_expect(&scan, ':');
		g_hash_table_insert(object, g_strdup(reader->text->str), (char *)scan.at);
	}
	return object;
}

static struct json_scan member(const struct reader *reader, GHashTable *object, const char *key)
{
	const char *value = g_hash_table_lookup(object, key);

	return (struct json_scan){ .at = value ? value : reader->end, .end = reader->end };
}

static bool reader_expect(struct reader *reader, const char *key, bool good)
{
	if (!good && !reader->bad_key)
		reader->bad_key = key;
	return good;
}

static const char *text_of(struct reader *reader, struct json_scan value, const char *key)
{
	return results_string(reader_expect(reader, key, json_string(&value, reader->text))
				      ? reader->text->str
				      : "");
}

static const char *read_text(struct reader *reader, GHashTable *object, const char *key)
{
	return text_of(reader, member(reader, object, key), key);
}

static double read_real(struct reader *reader, GHashTable *object, const char *key, double limit)
{
	struct json_scan scan = member(reader, object, key);
	double value = -1;
	int64_t whole;

	json_number(&scan, &value, &whole);
	return reader_expect(reader, key, value >= 0 && value <= limit) ? value : 0;
}

static uint64_t read_count(struct reader *reader, GHashTable *object, const char *key)
{
	struct json_scan scan = member(reader, object, key);
	int64_t whole;
	double value;

	return reader_expect(reader, key, json_number(&scan, &value, &whole) && whole >= 0) ? whole
											    : 0;
}

static void read_each(struct reader *reader, GHashTable *object, const char *key,
		      void (*read)(struct reader *reader, GHashTable *item))
{
	struct json_scan scan = member(reader, object, key);

	reader_expect(reader, key, json_expect(&scan, '['));
	for (bool first = true; json_next(&scan, ']', &first); json_skip(&scan)) {
		g_autoptr(GHashTable) item = object_at(reader, scan.at);

		read(reader, item);
	}
}

static void read_visits(struct reader *reader, GHashTable *item)
{
	struct visits visits = {
		.point = read_text(reader, item, "name"),
		.is_latency = g_hash_table_contains(item, "arrivals"),
		.count = read_count(reader, item, "visits"),
	};

	if (visits.is_latency) {
		visits.arrivals = read_count(reader, item, "arrivals");
		visits.in_flight = read_real(reader, item, "in_flight", IN_FLIGHT_LIMIT);
	}
	g_array_append_val(reader->experiment->visits, visits);
}

static void read_experiment(struct reader *reader, GHashTable *item)
{
	uint64_t speedup = read_count(reader, item, "speedup");

	if (!reader_expect(reader, "speedup", speedup <= 100))
		return;
	reader->experiment =
		run_add_experiment(reader->run, read_text(reader, item, "selected"), (int)speedup);
	reader->experiment->duration = read_count(reader, item, "duration");
	reader->experiment->selected_samples = read_count(reader, item, "selected_samples");
	reader->experiment->samples = read_count(reader, item, "samples");
	read_each(reader, item, "points", read_visits);
}

static void read_location(struct reader *reader, GHashTable *item)
{
	struct sample_count count = { read_text(reader, item, "name"),
				      read_count(reader, item, "samples") };

	g_array_append_val(reader->run->sample_counts, count);
}

static void read_notes(struct reader *reader, GHashTable *run)
{
	struct json_scan scan = member(reader, run, "notes");

	reader_expect(reader, "notes", json_expect(&scan, '['));
	for (bool first = true; json_next(&scan, ']', &first); json_skip(&scan))
		run_add_note(reader->run, "%s", text_of(reader, scan, "notes"));
}

static void read_run(struct reader *reader, GHashTable *item)
{
	struct run *run = reader->run = results_add_run(reader->profile);

	reader_expect(reader, "start",
		      g_ascii_string_to_unsigned(read_text(reader, item, "start"), 10, 0,
						 G_MAXINT64, &run->start, NULL));
	run->duration = read_count(reader, item, "duration");
	run->command = read_text(reader, item, "command");
	run->binary = read_text(reader, item, "binary");
	run->build = read_text(reader, item, "build");
	run->seed = read_count(reader, item, "seed");
	run->samples = read_count(reader, item, "samples");
	read_notes(reader, item);
	read_each(reader, item, "experiments", read_experiment);
	read_each(reader, item, "locations", read_location);
}

bool results_parse_json(GPtrArray *profile, const char *bytes, size_t size, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct json_scan scan = { .at = bytes, .end = bytes + size };
	struct reader reader = { .end = scan.end, .text = text, .profile = profile };

	if (!json_skip(&scan) || !json_is_done(&scan)) {
		g_autofree char *fault = json_describe_fault(&scan, bytes);

		return error_set(error, "the JSON %s", fault);
	}
	if (!g_utf8_validate_len(bytes, size, &scan.at))
		return error_set(error, "the JSON is damaged: byte %td is not UTF-8",
				 scan.at - bytes);

	g_autoptr(GHashTable) root = object_at(&reader, bytes);

	if (read_count(&reader, root, "version") > RESULTS_VERSION)
		return error_set(error, "it was written by a later rocreg; update this one");
	read_each(&reader, root, "runs", read_run);
	return !reader.bad_key ||
	       error_set(error, "\"%s\" is missing or has a wrong value", reader.bad_key);
}
