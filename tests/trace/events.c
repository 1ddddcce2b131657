#include "trace/events.h"

#include <stdlib.h>

#include <json-glib/json-glib.h>

static GArray *loaded;
static GStringChunk *strings;

static const char *string_member(JsonObject *object, const char *name)
{
	return g_string_chunk_insert_const(
		strings,
		object ? json_object_get_string_member_with_default(object, name, "") : "");
}

static int64_t time_member(JsonObject *object, const char *name)
{
	return (int64_t)(json_object_get_double_member_with_default(object, name, 0) * 1000 + 0.5);
}

static struct event event_parse(JsonObject *object, int64_t origin)
{
	JsonObject *args = json_object_has_member(object, "args")
				   ? json_object_get_object_member(object, "args")
				   : NULL;
	struct event event = {
		.name = string_member(object, "name"),
		.category = string_member(object, "cat"),
		.label = string_member(args, "name"),
		.phase = string_member(object, "ph")[0],
		.pid = (int)json_object_get_int_member(object, "pid"),
		.tid = (int)json_object_get_int_member(object, "tid"),
		.start = origin + time_member(object, "ts"),
		.returned = !args || !json_object_has_member(args, "returned"),
	};

	assert_int_equal(json_object_has_member(object, "dur"), event.phase == 'X');
	event.end = event.start + time_member(object, "dur");
	return event;
}

static int by_thread_and_time(const void *a, const void *b)
{
	const struct event *first = a, *second = b;
	const int64_t differences[] = { first->pid - second->pid, first->tid - second->tid,
					first->start - second->start, second->end - first->end };

	for (size_t i = 0; i < ARRAY_SIZE(differences); i++) {
		if (differences[i])
			return differences[i] < 0 ? -1 : 1;
	}
	return 0;
}

static void check_nesting(struct events events)
{
	g_autoptr(GPtrArray) open = g_ptr_array_new();

	for (const struct event *event = events.all; event < events.all + events.count; event++) {
		while (event->phase == 'X' && open->len > 0) {
			const struct event *outer = open->pdata[open->len - 1];

			if (outer->pid == event->pid && outer->tid == event->tid &&
			    outer->end > event->start) {
				assert_true(event->end <= outer->end);
				break;
			}
			g_ptr_array_set_size(open, (int)open->len - 1);
		}
		if (event->phase == 'X')
			g_ptr_array_add(open, (void *)event);
	}
}

struct events events_load(const char *path)
{
	g_autoptr(JsonParser) parser = json_parser_new_immutable();
	const char *contents = read_file(path);

	if (!loaded) {
		loaded = g_array_new(FALSE, FALSE, sizeof(struct event));
		strings = g_string_chunk_new(4096);
	}
	assert_true(g_utf8_validate(contents, -1, NULL));
	assert_true(json_parser_load_from_data(parser, contents, -1, NULL));

	JsonObject *root = json_node_get_object(json_parser_get_root(parser));
	JsonArray *list = json_object_get_array_member(root, "traceEvents");
	int64_t origin = strtoll(
		string_member(json_object_get_object_member(root, "otherData"), "origin_ns"), NULL,
		10);

	g_array_set_size(loaded, 0);
	for (guint i = 0; i < json_array_get_length(list); i++) {
		struct event event = event_parse(json_array_get_object_element(list, i), origin);

		g_array_append_val(loaded, event);
	}
	g_array_sort(loaded, by_thread_and_time);

	struct events events = { (const void *)loaded->data, loaded->len };
	check_nesting(events);
	return events;
}

static bool event_is(const struct event *event, char phase, const char *name)
{
	return event->phase == phase && (!name || streq(event->name, name));
}

size_t events_count(struct events events, char phase, const char *name)
{
	size_t count = 0;

	for (size_t i = 0; i < events.count; i++)
		count += event_is(&events.all[i], phase, name);
	return count;
}

const struct event *events_only(struct events events, char phase, const char *name)
{
	const struct event *event = events.all;

	if (events_count(events, phase, name) != 1)
		fail_msg("%zu events %c are named %s", events_count(events, phase, name), phase,
			 name);
	while (!event_is(event, phase, name))
		event++;
	return event;
}

const char *events_label(struct events events, int pid, int tid)
{
	for (const struct event *event = events.all; event < events.all + events.count; event++) {
		if (event_is(event, 'M', tid ? "thread_name" : "process_name") &&
		    event->pid == pid && (!tid || event->tid == tid))
			return event->label;
	}
	return "";
}

long summary_count(const char *summary, const char *name)
{
	const char *row = strstr(summary, text("s  %s\n", name));

	if (!row)
		return 0;
	while (row > summary && row[-1] != '\n')
		row--;
	return strtol(row, NULL, 10);
}
