#include "report/trace-summary.h"

#include <inttypes.h>

#include "base/macro.h"
#include "report/table.h"
#include "report/text.h"

#define MESSAGE_BYTES_LIMIT ((size_t)16 << 20)
#define KIND_OVERHEAD_BYTES 256

struct trace_summary {
	GHashTable *kinds;
	GStringChunk *names;
	size_t message_bytes;
	struct trace_kind other_ranges, other_events;
};

static guint kind_hash(const void *key)
{
	const struct trace_kind *kind = key;

	return g_str_hash(kind->name) * 31 + g_str_hash(kind->category);
}

static gboolean kind_equal(const void *a, const void *b)
{
	const struct trace_kind *first = a, *second = b;

	return streq(first->name, second->name) && streq(first->category, second->category);
}

static void kind_free(void *data)
{
	struct trace_kind *kind = data;

	g_string_free(kind->json, TRUE);
	g_free(kind);
}

struct trace_summary *trace_summary_new(void)
{
	struct trace_summary *summary = g_new0(struct trace_summary, 1);

	summary->kinds = g_hash_table_new_full(kind_hash, kind_equal, kind_free, NULL);
	summary->names = g_string_chunk_new(4096);
	summary->other_ranges = (struct trace_kind){ .category = CATEGORY_RANGE,
						     .name = "(all others)",
						     .json = g_string_new(NULL) };
	summary->other_events = (struct trace_kind){ .json = g_string_new(NULL) };
	return summary;
}

void trace_summary_free(struct trace_summary *summary)
{
	g_hash_table_unref(summary->kinds);
	g_string_chunk_free(summary->names);
	g_string_free(summary->other_ranges.json, TRUE);
	g_string_free(summary->other_events.json, TRUE);
	g_free(summary);
}

static struct trace_kind *kind_set_json(struct trace_kind *kind, const char *category,
					const char *name)
{
	text_append_json(g_string_assign(kind->json, EVENT_SEPARATOR "{\"name\":"), name);
	if (*category)
		text_append_json(g_string_append(kind->json, ",\"cat\":"), category);
	return kind;
}

static bool category_is_runtime(const char *category)
{
	return *category && !streq(category, CATEGORY_RANGE) && !streq(category, CATEGORY_MARK) &&
	       !streq(category, CATEGORY_THREAD);
}

struct trace_kind *trace_summary_kind(struct trace_summary *summary, const char *category,
				      const char *name)
{
	struct trace_kind *kind = g_hash_table_lookup(
		summary->kinds, &(struct trace_kind){ .category = category, .name = name });

	if (kind)
		return kind;

	bool is_call = category_is_runtime(category);
	if (!is_call && summary->message_bytes > MESSAGE_BYTES_LIMIT)
		return kind_set_json(streq(category, CATEGORY_RANGE) ? &summary->other_ranges
								     : &summary->other_events,
				     category, name);

	kind = g_new0(struct trace_kind, 1);
	kind->category = g_string_chunk_insert_const(summary->names, category);
	kind->name = g_string_chunk_insert(summary->names, name);
	kind->is_call = is_call;
	kind->is_lasting = true;
	kind->json = g_string_new(NULL);
	kind_set_json(kind, category, name);
	if (!is_call)
		summary->message_bytes += KIND_OVERHEAD_BYTES + 2 * kind->json->len;
	g_hash_table_add(summary->kinds, kind);
	return kind;
}

static gboolean kind_is_from_runtime(void *key, UNUSED void *value, UNUSED void *data)
{
	const struct trace_kind *kind = key;

	return *kind->category && !streq(kind->category, CATEGORY_THREAD);
}

bool trace_summary_is_empty(const struct trace_summary *summary)
{
	return !g_hash_table_find(summary->kinds, kind_is_from_runtime, NULL);
}

static int by_total(const void *a, const void *b)
{
	const struct trace_kind *first = *(struct trace_kind *const *)a;
	const struct trace_kind *second = *(struct trace_kind *const *)b;

	if (first->total_ns != second->total_ns)
		return first->total_ns < second->total_ns ? 1 : -1;
	return strcmp(first->name, second->name);
}

static void kinds_print(GPtrArray *kinds, const char *heading, guint row_limit, FILE *file)
{
	g_autoptr(table_t) table = table_new(">Calls", ">Total", ">Mean", ">Max", heading, NULL);

	g_ptr_array_sort(kinds, by_total);
	for (guint i = 0; i < MIN(kinds->len, row_limit); i++) {
		const struct trace_kind *kind = kinds->pdata[i];

		table_add(table, "%" PRIu64, kind->count);
		table_add_duration(table, kind->total_ns);
		table_add_duration(table, kind->total_ns / (double)kind->count);
		table_add_duration(table, (double)kind->longest_ns);
		table_add(table, "%s", kind->name);
	}
	table_print(table, file);
	if (kinds->len > row_limit)
		fprintf(file, "... and %u more; rocreg report --all FILE lists them\n",
			kinds->len - row_limit);
}

void trace_summary_print(const struct trace_summary *summary, guint row_limit, FILE *file)
{
	g_autoptr(GPtrArray) calls = g_ptr_array_new();
	g_autoptr(GPtrArray) ranges = g_ptr_array_new();
	g_autoptr(table_t) unfinished = table_new(">Calls", "Still in progress at the end", NULL);
	struct trace_kind *kind;
	GHashTableIter kinds;

	g_hash_table_iter_init(&kinds, summary->kinds);
	while (g_hash_table_iter_next(&kinds, (void **)&kind, NULL)) {
		if (kind->count > 0 && (kind->is_call || streq(kind->category, CATEGORY_RANGE)))
			g_ptr_array_add(kind->is_call ? calls : ranges, kind);
		if (kind->is_call && kind->unfinished > 0) {
			table_add(unfinished, "%" PRIu64, kind->unfinished);
			table_add(unfinished, "%s", kind->name);
		}
	}
	if (summary->other_ranges.count > 0)
		g_ptr_array_add(ranges, (void *)&summary->other_ranges);
	kinds_print(calls, "Function", row_limit, file);
	kinds_print(ranges, "Range", row_limit, file);
	table_print(unfinished, file);
}
