#include <json-glib/json-glib.h>
#include <math.h>

#include "causal/files.h"
#include "report/json-scan.h"

struct reader {
	GPtrArray *profile;
	struct run *run;
	struct experiment *experiment;
	const char *bad_key; /* the first that is missing or of the wrong type */
};

static JsonNode *member(JsonNode *object, const char *key)
{
	return object && JSON_NODE_HOLDS_OBJECT(object)
		       ? json_object_get_member(json_node_get_object(object), key)
		       : NULL;
}

static bool reader_expect(struct reader *reader, const char *key, bool good)
{
	if (!good && !reader->bad_key)
		reader->bad_key = key;
	return good;
}

static bool holds(JsonNode *node, GType type)
{
	return node && json_node_get_value_type(node) == type;
}

static const char *text_of(struct reader *reader, JsonNode *node, const char *key)
{
	bool good = reader_expect(reader, key, holds(node, G_TYPE_STRING));

	return results_string(good ? json_node_get_string(node) : "");
}

static const char *read_text(struct reader *reader, JsonNode *object, const char *key)
{
	return text_of(reader, member(object, key), key);
}

static double read_real(struct reader *reader, JsonNode *object, const char *key, double limit)
{
	JsonNode *node = member(object, key);
	bool is_number = holds(node, G_TYPE_DOUBLE) || holds(node, G_TYPE_INT64);
	double value = is_number ? json_node_get_double(node) : -1;

	return reader_expect(reader, key, value >= 0 && value <= limit) ? value : 0;
}

static uint64_t read_count(struct reader *reader, JsonNode *object, const char *key)
{
	JsonNode *node = member(object, key);

	if (holds(node, G_TYPE_INT64) && json_node_get_int(node) >= 0)
		return json_node_get_int(node);

	/* Some tools write 1000 back as 1000.0 or 1e3. */
	double value = read_real(reader, object, key, nextafter(0x1p63, 0));
	return reader_expect(reader, key, value == floor(value)) ? (uint64_t)value : 0;
}

static void read_each(struct reader *reader, JsonNode *object, const char *key,
		      void (*read)(struct reader *reader, JsonNode *item))
{
	JsonNode *node = member(object, key);

	if (!reader_expect(reader, key, node && JSON_NODE_HOLDS_ARRAY(node)))
		return;
	for (guint i = 0; i < json_array_get_length(json_node_get_array(node)); i++)
		read(reader, json_array_get_element(json_node_get_array(node), i));
}

static void read_visits(struct reader *reader, JsonNode *item)
{
	struct visits visits = {
		.point = read_text(reader, item, "name"),
		.is_latency = member(item, "arrivals"),
		.count = read_count(reader, item, "visits"),
	};

	if (visits.is_latency) {
		visits.arrivals = read_count(reader, item, "arrivals");
		visits.in_flight = read_real(reader, item, "in_flight", IN_FLIGHT_LIMIT);
	}
	g_array_append_val(reader->experiment->visits, visits);
}

static void read_experiment(struct reader *reader, JsonNode *item)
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

static void read_location(struct reader *reader, JsonNode *item)
{
	struct sample_count count = { read_text(reader, item, "name"),
				      read_count(reader, item, "samples") };

	g_array_append_val(reader->run->sample_counts, count);
}

static void read_note(struct reader *reader, JsonNode *item)
{
	run_add_note(reader->run, "%s", text_of(reader, item, "notes"));
}

static void read_run(struct reader *reader, JsonNode *item)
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
	read_each(reader, item, "notes", read_note);
	read_each(reader, item, "experiments", read_experiment);
	read_each(reader, item, "locations", read_location);
}

bool results_parse_json(GPtrArray *profile, const char *bytes, size_t size, GError **error)
{
	g_autoptr(JsonParser) parser = json_parser_new_immutable();
	g_autoptr(GError) problem = NULL;
	struct json_scan scan = { .at = bytes, .end = bytes + size };
	struct reader reader = { .profile = profile };

	/* json-glib would recurse without a limit. */
	if (!json_skip(&scan) || !json_is_done(&scan)) {
		g_autofree char *fault = json_describe_fault(&scan, bytes);

		return error_set(error, "the JSON %s", fault);
	}
	if (!json_parser_load_from_data(parser, bytes, (gssize)size, &problem))
		return error_set(error, "the JSON is damaged: %s", problem->message);

	JsonNode *root = json_parser_get_root(parser);
	if (read_count(&reader, root, "version") > RESULTS_VERSION)
		return error_set(error, "it was written by a later rocreg; update this one");
	read_each(&reader, root, "runs", read_run);
	return !reader.bad_key ||
	       error_set(error, "\"%s\" is missing or has a wrong value", reader.bad_key);
}
