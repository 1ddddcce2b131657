#include "report/folded.h"

#include <string.h>

#include "elf/intern.h"
#include "report/lines.h"
#include "report/text.h"

/* A double counts exactly up to here. */
#define COUNT_LIMIT 9e15

struct reader {
	struct profile *profile;
	GHashTable *roots; /* threads, by name */
};

struct line {
	char *stack;
	double time;
};

static void line_clear(void *data)
{
	g_free(((struct line *)data)->stack);
}

static int line_compare(const void *first, const void *second)
{
	return strcmp(((const struct line *)first)->stack, ((const struct line *)second)->stack);
}

/* A thread may have no name, and its line would then be a count alone. */
static bool is_blank(const char *name)
{
	name = lines_start(name, strlen(name));
	return !name[strspn(name, " ")];
}

static const char *frame_text(GHashTable *texts, const char *name)
{
	char *text = g_hash_table_lookup(texts, name);

	if (!text) {
		text = g_strdelimit(text_printable(is_blank(name) ? "[unnamed]" : name), ";", ':');
		g_hash_table_insert(texts, (void *)name, text);
	}
	return text;
}

static void line_add(GArray *lines, GHashTable *texts, const struct profile_node *leaf)
{
	size_t size = 0;

	if (leaf->self == 0)
		return;
	for (const struct profile_node *node = leaf; node; node = node->parent)
		size += strlen(frame_text(texts, node->name)) + 1;

	const struct line line = { g_malloc(size), leaf->self };
	for (const struct profile_node *node = leaf; node; node = node->parent) {
		const char *text = frame_text(texts, node->name);
		size_t length = strlen(text);

		line.stack[--size] = node == leaf ? '\0' : ';';
		size -= length;
		for (size_t i = 0; i < length; i++)
			line.stack[size + i] = text[i];
	}
	g_array_append_val(lines, line);
}

GString *folded_render(const struct profile *profile)
{
	g_autoptr(GHashTable) texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct line));
	GString *out = g_string_new(NULL);
	double samples = 0;

	g_array_set_clear_func(lines, line_clear);
	for (guint i = 0; i < profile->threads->len; i++)
		line_add(lines, texts, profile->threads->pdata[i]);
	for (guint i = 0; i < profile->nodes->len; i++)
		line_add(lines, texts, profile->nodes->pdata[i]);
	g_array_sort(lines, line_compare);

	for (guint i = 0; i < lines->len; i++) {
		const struct line *line = &g_array_index(lines, struct line, i);

		samples += line->time / profile->period;
		if (i + 1 < lines->len && line_compare(line, line + 1) == 0)
			continue;

		/* What rounding leaves goes to the next line, so that callers' sums stay right. */
		uint64_t count = (uint64_t)MIN(samples + 0.5, 0x1p63);
		samples = MIN(samples - (double)count, 0.5);
		if (count > 0)
			g_string_append_printf(out, "%s %" G_GUINT64_FORMAT "\n", line->stack,
					       count);
	}
	return out;
}

static struct profile_node *root_named(struct profile *profile, GHashTable *roots, const char *name)
{
	struct profile_thread *thread = g_hash_table_lookup(roots, name);

	if (!thread) {
		thread = profile_add_thread(profile, name);
		g_hash_table_insert(roots, (void *)name, thread);
	}
	return &thread->root;
}

/* Cuts the count off the end of a line. Returns a negative number if there is none. */
static double count_take(char *line)
{
	char *digits = line + strlen(line);
	char *end;

	while (digits > line && (g_ascii_isdigit(digits[-1]) || digits[-1] == '.'))
		digits--;
	if (digits == line || !*digits || !g_ascii_isspace(digits[-1]))
		return -1;

	double count = g_ascii_strtod(digits, &end);
	if (*end)
		return -1;
	*digits = '\0';
	g_strchomp(line);
	return count;
}

static bool line_parse(char *line, void *data, GError **error)
{
	const struct reader *reader = data;
	double count = count_take(line);

	if (count < 0)
		return line[0] == '#' || error_set(error, "it is not a stack followed by a count");

	struct profile_node *node =
		root_named(reader->profile, reader->roots, intern(strsep(&line, ";")));
	while (line)
		node = profile_descend(reader->profile, node, intern(strsep(&line, ";")));
	node->self += count * COUNT_PERIOD;
	return node->self <= COUNT_LIMIT * COUNT_PERIOD ||
	       error_set(error, "the count of its stack is over " G_STRINGIFY(COUNT_LIMIT));
}

struct profile *folded_parse(const char *bytes, size_t size, GError **error)
{
	g_autoptr(profile_t) profile = profile_new(PROFILE_COUNTS, COUNT_PERIOD);
	g_autoptr(GHashTable) roots = g_hash_table_new(NULL, NULL);

	if (!lines_read(bytes, size, line_parse, &(struct reader){ profile, roots }, error))
		return NULL;
	return g_steal_pointer(&profile);
}
