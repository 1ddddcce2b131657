#include "report/trace-json.h"

#include "base/macro.h"
#include "report/json-scan.h"
#include "report/lines.h"
#include "report/progress.h"

#define EVENTS_PER_PROGRESS 16384
#define RECENT_KINDS 8

typedef struct reader {
	struct json_scan scan;
	struct mapped *input;
	const char *name;
	GString *key, *event_name, *category, *extra;
	GHashTable *async_starts; /* the times of ranges that have begun, by process and ID */
	struct trace_kind *recent[RECENT_KINDS];
	size_t kinds_looked_up;
} reader_t;

static void reader_init(struct reader *reader, struct mapped *input, const char *name)
{
	*reader = (struct reader){
		.scan = { .at = lines_start(input->start, input->end - input->start),
			  .end = input->end },
		.input = input,
		.name = name,
		.key = g_string_new(NULL),
		.event_name = g_string_new(NULL),
		.category = g_string_new(NULL),
		.extra = g_string_new(NULL),
		.async_starts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
	};
}

static void reader_clear(struct reader *reader)
{
	GString *strings[] = { reader->key, reader->event_name, reader->category, reader->extra };

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		g_string_free(strings[i], TRUE);
	g_hash_table_unref(reader->async_starts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader_t, reader_clear)

static bool reader_fail(const struct reader *reader, GError **error)
{
	g_autofree char *fault = json_describe_fault(&reader->scan, reader->input->start);

	return error_set(error, "%s %s", reader->name, fault);
}

static bool member_next(struct reader *reader, bool *first)
{
	return json_next(&reader->scan, '}', first) && json_string(&reader->scan, reader->key) &&
	       json_expect(&reader->scan, ':');
}

#define KEY_IS(reader, literal)                       \
	((reader)->key->len == sizeof(literal) - 1 && \
	 memcmp((reader)->key->str, literal, sizeof(literal) - 1) == 0)

static void id_read(struct json_scan *scan, int *id)
{
	int64_t thousandths = 0;

	if (json_thousandths(scan, &thousandths) && thousandths / 1000 > INT32_MAX)
		scan->failed = true;
	*id = (int)(thousandths / 1000 & INT32_MAX);
}

/* Members that mean nothing to us are carried over as they are. */
static void extra_read(struct reader *reader, const char *member)
{
	struct json_scan *scan = &reader->scan;

	if (!json_skip(scan))
		return;
	member = memchr(member, '"', scan->at - member);
	if (!g_utf8_validate(member, scan->at - member, NULL))
		scan->failed = true;
	g_string_append_len(g_string_append_c(reader->extra, ','), member, scan->at - member);
}

#define ACCEPT(scan, literal) json_accept_bytes(scan, literal, sizeof(literal) - 1)

/* Takes the start of an event if it is just as we write that of a recent kind. */
static struct trace_kind *recent_kind_accept(struct reader *reader)
{
	const size_t skip = strlen(EVENT_SEPARATOR);

	ACCEPT(&reader->scan, "\n");
	for (size_t i = 0; i < RECENT_KINDS && reader->recent[i]; i++) {
		const GString *json = reader->recent[i]->json;

		if (json_accept_bytes(&reader->scan, json->str + skip, json->len - skip))
			return reader->recent[i];
	}
	return NULL;
}

static struct trace_kind *kind_look_up(struct reader *reader, struct trace_summary *summary)
{
	struct trace_kind *kind =
		trace_summary_kind(summary, reader->category->str, reader->event_name->str);

	/* Without a category, its start could be that of another kind too. */
	if (kind->is_lasting && *kind->category)
		reader->recent[reader->kinds_looked_up++ % RECENT_KINDS] = kind;
	return kind;
}

/* Reads the members that stand just as we write them. Returns false if there are none. */
static bool members_read_in_order(struct reader *reader, struct trace_event *event)
{
	struct json_scan *scan = &reader->scan;

	event->kind = recent_kind_accept(reader);
	if (!event->kind) {
		g_string_truncate(reader->event_name, 0);
		g_string_truncate(reader->category, 0);
		if (!json_expect(scan, '{') || !ACCEPT(scan, "\"name\":"))
			return false;
		json_string(scan, reader->event_name);
		if (ACCEPT(scan, ",\"cat\":"))
			json_string(scan, reader->category);
	}
	if (ACCEPT(scan, ",\"ph\":\"X\""))
		event->phase = PHASE_COMPLETE;
	if (ACCEPT(scan, ",\"pid\":"))
		id_read(scan, &event->pid);
	if (ACCEPT(scan, ",\"tid\":"))
		id_read(scan, &event->tid);
	if (ACCEPT(scan, ",\"ts\":"))
		json_thousandths(scan, &event->time);
	if (ACCEPT(scan, ",\"dur\":"))
		json_thousandths(scan, &event->duration);
	return true;
}

static void phase_read(struct reader *reader, struct trace_event *event)
{
	GString *phase = reader->key;

	if (json_string(&reader->scan, phase) && phase->len == 1)
		event->phase = phase->str[0];
}

static bool event_read(struct reader *reader, struct trace_event *event)
{
	struct json_scan *scan = &reader->scan;

	g_string_truncate(reader->extra, 0);

	bool first = !members_read_in_order(reader, event);
	for (const char *member = scan->at; member_next(reader, &first); member = scan->at) {
		if (KEY_IS(reader, "name"))
			json_string(scan, reader->event_name);
		else if (KEY_IS(reader, "cat"))
			json_string(scan, reader->category);
		else if (KEY_IS(reader, "ph"))
			phase_read(reader, event);
		else if (KEY_IS(reader, "pid"))
			id_read(scan, &event->pid);
		else if (KEY_IS(reader, "tid"))
			id_read(scan, &event->tid);
		else if (KEY_IS(reader, "ts"))
			json_thousandths(scan, &event->time);
		else if (KEY_IS(reader, "dur"))
			json_thousandths(scan, &event->duration);
		else
			extra_read(reader, member);
	}
	event->extra = reader->extra->len > 0 ? reader->extra->str : NULL;
	if (!g_ascii_isalpha(event->phase))
		scan->failed = true;
	return !scan->failed;
}

static void async_pair(struct reader *reader, struct trace_event *event)
{
	g_autofree char *key = g_strdup_printf("%d%s", event->pid, reader->extra->str);
	int64_t *start;

	if (event->phase == PHASE_ASYNC_BEGIN) {
		start = g_new(int64_t, 1);
		*start = event->time;
		g_hash_table_insert(reader->async_starts, g_steal_pointer(&key), start);
	} else if ((start = g_hash_table_lookup(reader->async_starts, key))) {
		event->duration = MAX(event->time - *start, 0);
		g_hash_table_remove(reader->async_starts, key);
	}
}

static void event_add(struct reader *reader, const struct trace_sink *sink)
{
	struct trace_event event = { 0 };

	if (!event_read(reader, &event))
		return;
	if (event.time > JSON_THOUSANDTHS_LIMIT - sink->shift) {
		reader->scan.failed = true;
		reader->scan.excess = "an event over 285 years after the earliest trace began";
		return;
	}
	if (event.phase == PHASE_ASYNC_BEGIN || event.phase == PHASE_ASYNC_END)
		async_pair(reader, &event);
	if (!event.kind)
		event.kind = kind_look_up(reader, sink->summary);
	event.pid = trace_sink_pid(sink, event.pid);
	event.time += sink->shift;
	trace_file_add(sink->file, &event);
}

/* Without a sink, it only passes over them. */
static void events_read(struct reader *reader, const struct trace_sink *sink)
{
	struct mapped *input = reader->input;
	bool first = true;

	json_expect(&reader->scan, '[');
	for (uint64_t count = 1; json_next(&reader->scan, ']', &first); count++) {
		if (sink)
			event_add(reader, sink);
		else
			json_skip(&reader->scan);
		mapped_advance(input, reader->scan.at);
		if (count % EVENTS_PER_PROGRESS == 0)
			progress_show("rocreg: reading a trace, %td%%",
				      (reader->scan.at - input->start) * 100 /
					      (input->end - input->start));
	}
}

static bool not_a_trace(const struct reader *reader, GError **error)
{
	return error_set(error, "%s is not a trace that rocreg wrote", reader->name);
}

static bool description_read(struct reader *reader, uint64_t *origin_ns, GError **error)
{
	g_autoptr(GString) format = g_string_new(NULL);
	g_autoptr(GString) origin = g_string_new(NULL);
	bool first = true;
	int version = 0;

	json_expect(&reader->scan, '{');
	while (member_next(reader, &first)) {
		if (KEY_IS(reader, "format"))
			json_string(&reader->scan, format);
		else if (KEY_IS(reader, "origin_ns"))
			json_string(&reader->scan, origin);
		else if (KEY_IS(reader, "version"))
			id_read(&reader->scan, &version);
		else
			json_skip(&reader->scan);
	}
	if (reader->scan.failed && (format->len > 0 || reader->scan.at == reader->scan.end))
		return reader_fail(reader, error);
	if (!streq(format->str, TRACE_FORMAT))
		return not_a_trace(reader, error);
	if (version > TRACE_VERSION)
		return error_set(error, "%s is of version %d, which needs a newer rocreg",
				 reader->name, version);
	return g_ascii_string_to_unsigned(origin->str, 10, 0, TRACE_ORIGIN_LIMIT, origin_ns,
					  NULL) ||
	       error_set(error, "%s is damaged: it has no origin_ns", reader->name);
}

bool trace_json_origin(struct mapped *input, const char *name, uint64_t *origin_ns, GError **error)
{
	g_auto(reader_t) reader;
	bool first = true;

	reader_init(&reader, input, name);
	if (input->start == input->end)
		return error_set(error, "%s is empty", name);
	if (!json_accept(&reader.scan, '{'))
		return error_set(
			error,
			"%s is not a trace that rocreg wrote: it is no JSON object, and folded stacks need the ending .folded",
			name);
	while (member_next(&reader, &first)) {
		if (KEY_IS(&reader, "otherData"))
			return description_read(&reader, origin_ns, error);
		if (KEY_IS(&reader, "traceEvents"))
			events_read(&reader, NULL);
		else
			json_skip(&reader.scan);
	}
	return reader.scan.failed ? reader_fail(&reader, error) : not_a_trace(&reader, error);
}

bool trace_add_json(const struct trace_sink *sink, struct mapped *input, const char *name,
		    GError **error)
{
	g_auto(reader_t) reader;
	bool first = true, has_events = false;

	reader_init(&reader, input, name);
	json_expect(&reader.scan, '{');
	while (member_next(&reader, &first)) {
		has_events |= KEY_IS(&reader, "traceEvents");
		if (KEY_IS(&reader, "traceEvents"))
			events_read(&reader, sink);
		else
			json_skip(&reader.scan);
	}
	progress_clear();
	if (!json_is_done(&reader.scan))
		return reader_fail(&reader, error);
	return has_events || error_set(error, "%s is damaged: it has no traceEvents", name);
}
