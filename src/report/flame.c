#include "report/flame.h"

#include "base/macro.h"
#include "elf/intern.h"
#include "report/json-scan.h"
#include "report/page.h"
#include "report/text.h"

#define FLAME_VERSION 1
#define INT_END (G_MAXINT + INT64_C(1))

extern const char flame_css[], flame_js[];

static const struct page page = { "rocreg-sample", "rocreg sample", flame_css, flame_js };
static const char *const clock_names[] = { "cpu", "wall", "counts" };

struct reader {
	struct json_scan scan;
	struct profile *profile;
	GPtrArray *names;
	GPtrArray *nodes; /* by their numbers in the file, where the threads come first */
	GString *text;
	int version;
};

static void append_microseconds(GString *out, double nanoseconds)
{
	uint64_t whole = (uint64_t)MIN(nanoseconds + 0.5, (double)JSON_THOUSANDTHS_LIMIT);

	g_string_append_printf(out, "%" G_GUINT64_FORMAT, whole / 1000);
	if (whole % 1000)
		g_string_append_printf(out, ".%03u", (unsigned int)(whole % 1000));
}

static void append_thread(GString *out, const struct profile_thread *thread)
{
	g_string_append(out, "{\"name\":");
	text_append_json(out, thread->root.name);
	g_string_append_printf(out, ",\"pid\":%d,\"tid\":%d,\"parent\":%d", thread->pid,
			       thread->tid, thread->parent);
	if (thread->rank >= 0)
		g_string_append_printf(out, ",\"rank\":%d", thread->rank);
	g_string_append(out, ",\"self\":");
	append_microseconds(out, thread->root.self);
	g_string_append_c(out, '}');
}

static void append_calls(GString *out, const struct profile *profile)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) nodes = g_string_new(NULL);

	g_string_append(out, "\"names\":[");
	for (guint i = 0; i < profile->nodes->len; i++) {
		const struct profile_node *node = profile->nodes->pdata[i];
		void *number = GUINT_TO_POINTER(g_hash_table_size(numbers));

		if (!g_hash_table_lookup_extended(numbers, node->name, NULL, NULL)) {
			g_hash_table_insert(numbers, (void *)node->name, number);
			text_append_json(g_string_append(out, i ? ",\n" : ""), node->name);
		}
		g_string_append_printf(nodes, "%s%u,%u,", i ? "," : "",
				       node->parent->index +
					       (node->parent->parent ? profile->threads->len : 0),
				       GPOINTER_TO_UINT(g_hash_table_lookup(numbers, node->name)));
		append_microseconds(nodes, node->self);
	}
	g_string_append_printf(out, "],\n\"nodes\":[%s]", nodes->str);
}

GString *flame_render(const struct profile *profile)
{
	g_autoptr(GString) json = g_string_new(NULL);

	g_string_append_printf(json, "{\"version\":%d,\"clock\":\"%s\",\"period\":", FLAME_VERSION,
			       clock_names[profile->clock]);
	append_microseconds(json, profile->period);
	g_string_append(json, ",\n\"threads\":[");
	for (guint i = 0; i < profile->threads->len; i++)
		append_thread(g_string_append(json, i ? ",\n" : ""), profile->threads->pdata[i]);
	g_string_append(json, "],\n");
	append_calls(json, profile);
	g_string_append_c(json, '}');
	return page_render(&page, json->str);
}

static double read_microseconds(struct reader *reader)
{
	int64_t nanoseconds = 0;

	json_thousandths(&reader->scan, &nanoseconds);
	return (double)nanoseconds;
}

static int read_below(struct reader *reader, int64_t limit)
{
	int64_t thousandths = 0;

	if (json_thousandths(&reader->scan, &thousandths) && thousandths / 1000 < limit)
		return (int)(thousandths / 1000);
	reader->scan.failed = true;
	return 0;
}

static const char *read_string(struct reader *reader)
{
	g_string_truncate(reader->text, 0);
	json_string(&reader->scan, reader->text);
	return intern(reader->text->str);
}

static const char *read_key(struct reader *reader)
{
	const char *key = read_string(reader);

	json_expect(&reader->scan, ':');
	return key;
}

static void read_thread(struct reader *reader)
{
	struct profile_thread *thread = profile_add_thread(reader->profile, "");

	g_ptr_array_add(reader->nodes, &thread->root);
	json_expect(&reader->scan, '{');
	for (bool first = true; json_next(&reader->scan, '}', &first);) {
		const char *key = read_key(reader);

		if (streq(key, "name"))
			thread->root.name = read_string(reader);
		else if (streq(key, "self"))
			thread->root.self = read_microseconds(reader);
		else if (streq(key, "pid"))
			thread->pid = read_below(reader, INT_END);
		else if (streq(key, "tid"))
			thread->tid = read_below(reader, INT_END);
		else if (streq(key, "parent"))
			thread->parent = read_below(reader, INT_END);
		else if (streq(key, "rank"))
			thread->rank = read_below(reader, INT_END);
		else
			json_skip(&reader->scan);
	}
}

static void read_name(struct reader *reader)
{
	g_ptr_array_add(reader->names, (void *)read_string(reader));
}

static void read_node(struct reader *reader)
{
	int caller = read_below(reader, reader->nodes->len);
	int name = json_expect(&reader->scan, ',') ? read_below(reader, reader->names->len) : 0;

	if (!json_expect(&reader->scan, ','))
		return;

	struct profile_node *node = profile_descend(reader->profile, reader->nodes->pdata[caller],
						    reader->names->pdata[name]);
	node->self += read_microseconds(reader);
	g_ptr_array_add(reader->nodes, node);
}

static void read_array(struct reader *reader, void (*read_item)(struct reader *reader))
{
	json_expect(&reader->scan, '[');
	for (bool first = true; json_next(&reader->scan, ']', &first);)
		read_item(reader);
}

static void read_clock(struct reader *reader)
{
	const char *name = read_string(reader);

	for (size_t i = 0; i < ARRAY_SIZE(clock_names); i++) {
		if (streq(name, clock_names[i])) {
			reader->profile->clock = (enum profile_clock)i;
			return;
		}
	}
	reader->scan.failed = true;
}

static void read_member(struct reader *reader)
{
	const char *key = read_key(reader);

	if (streq(key, "version"))
		reader->version = read_below(reader, INT_END);
	else if (streq(key, "clock"))
		read_clock(reader);
	else if (streq(key, "period"))
		reader->profile->period = read_microseconds(reader);
	else if (streq(key, "threads"))
		read_array(reader, read_thread);
	else if (streq(key, "names"))
		read_array(reader, read_name);
	else if (streq(key, "nodes"))
		read_array(reader, read_node);
	else
		json_skip(&reader->scan);
}

static bool read_profile(struct profile *profile, const char *json, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GPtrArray) nodes = g_ptr_array_new();
	g_autoptr(GString) text = g_string_new(NULL);
	struct reader reader = {
		{ .at = json, .end = json + strlen(json) }, profile, names, nodes, text, 0
	};

	json_expect(&reader.scan, '{');
	for (bool first = true;
	     reader.version <= FLAME_VERSION && json_next(&reader.scan, '}', &first);)
		read_member(&reader);
	if (reader.version > FLAME_VERSION)
		return error_set(error, "it has format version %d, which needs a newer rocreg",
				 reader.version);
	if (!json_is_done(&reader.scan)) {
		g_autofree char *fault = json_describe_fault(&reader.scan, json);

		return error_set(error, "its data %s", fault);
	}
	return (reader.version && profile->period > 0) ||
	       error_set(error, "its data is damaged: it has no version or no period");
}

struct profile *flame_parse(const char *bytes, size_t size, GError **error)
{
	g_autoptr(profile_t) profile = profile_new(PROFILE_COUNTS, 0);
	g_autofree char *json = page_read_data(&page, bytes, size);

	if (!json) {
		(void)error_set(error, "it is not a whole page from rocreg sample");
		return NULL;
	}
	return read_profile(profile, json, error) ? g_steal_pointer(&profile) : NULL;
}
