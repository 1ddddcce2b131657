#include "report/profile.h"
#include "report/table.h"

#define THREAD_ROWS 8

struct row {
	const char *name;
	double self, total;
	const void
		*subject; /* a thread; for a function, the last stack that has counted in `total` */
};

static int row_compare(const void *first, const void *second)
{
	const struct row *a = *(struct row *const *)first, *b = *(struct row *const *)second;

	if (a->self != b->self)
		return a->self < b->self ? 1 : -1;
	return g_strcmp0(a->name, b->name);
}

static struct row *row_add(GPtrArray *rows, const char *name)
{
	struct row *row = g_new0(struct row, 1);

	row->name = name;
	g_ptr_array_add(rows, row);
	return row;
}

static GPtrArray *function_rows(const struct profile *profile)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
	struct row **row_of = g_new(struct row *, profile->nodes->len + 1);
	GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < profile->nodes->len; i++) {
		const struct profile_node *leaf = profile->nodes->pdata[i];

		row_of[i] = g_hash_table_lookup(by_name, leaf->name);
		if (!row_of[i]) {
			row_of[i] = row_add(rows, leaf->name);
			g_hash_table_insert(by_name, (void *)leaf->name, row_of[i]);
		}
		row_of[i]->self += leaf->self;
		/* A function that recurses counts once. */
		for (const struct profile_node *node = leaf; leaf->self > 0 && node->parent;
		     node = node->parent) {
			struct row *row = row_of[node->index];

			row->total += row->subject == leaf ? 0 : leaf->self;
			row->subject = leaf;
		}
	}
	g_free(row_of);
	return rows;
}

static GPtrArray *thread_rows(const struct profile *profile)
{
	g_autofree double *totals = profile_thread_totals(profile);
	GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < profile->threads->len; i++) {
		const struct profile_thread *thread = profile->threads->pdata[i];
		struct row *row = thread->tid ? row_add(rows, thread->root.name) : NULL;

		if (row) {
			row->self = totals[i];
			row->subject = thread;
		}
	}
	return rows;
}

static const char *time_heading(const struct profile *profile)
{
	static const char *const headings[] = { ">CPU time", ">Wall time", ">Samples" };

	return headings[profile->clock];
}

static void add_time(struct table *table, const struct profile *profile, double time)
{
	if (profile->clock == PROFILE_COUNTS)
		table_add(table, "%.0f", time / profile->period);
	else
		table_add_duration(table, time);
}

static void print_functions(const struct profile *profile, double all, guint row_limit, FILE *file)
{
	g_autoptr(table_t) table =
		table_new(">Self", ">Total", time_heading(profile), "Function", NULL);
	g_autoptr(GPtrArray) rows = function_rows(profile);

	g_ptr_array_sort(rows, row_compare);
	for (guint i = 0; i < MIN(rows->len, row_limit); i++) {
		const struct row *row = rows->pdata[i];

		if (row->self == 0)
			break;
		table_add(table, "%.1f%%", 100 * row->self / all);
		table_add(table, "%.1f%%", 100 * row->total / all);
		add_time(table, profile, row->self);
		table_add(table, "%s", row->name);
	}
	table_print(table, file);
}

static void print_threads(const struct profile *profile, double all, guint row_limit, FILE *file)
{
	g_autoptr(table_t) table = table_new(">Share", time_heading(profile), ">PID", ">Thread",
					     ">Started by", "Name", NULL);
	g_autoptr(GPtrArray) rows = thread_rows(profile);

	if (rows->len < 2)
		return;
	g_ptr_array_sort(rows, row_compare);
	for (guint i = 0; i < MIN(rows->len, row_limit); i++) {
		const struct row *row = rows->pdata[i];
		const struct profile_thread *thread = row->subject;

		table_add(table, "%.1f%%", 100 * row->self / all);
		add_time(table, profile, row->self);
		table_add(table, "%d", thread->pid);
		table_add(table, "%d", thread->tid);
		if (thread->parent)
			table_add(table, "%d", thread->parent);
		else
			table_add(table, "-");
		table_add(table, "%s", row->name);
	}
	fputc('\n', file);
	table_print(table, file);
	if (rows->len > row_limit)
		fprintf(file, "and %u more threads\n", rows->len - row_limit);
}

void profile_print_summary(const struct profile *profile, guint row_limit, FILE *file)
{
	double all = profile_total_time(profile);

	if (all == 0)
		return;
	print_functions(profile, all, row_limit, file);
	print_threads(profile, all, row_limit == G_MAXUINT ? row_limit : THREAD_ROWS, file);
}
