#include "report/profile.h"
#include "report/table.h"

#define THREAD_ROWS 8

struct row {
	const char *name;
	double self, total;
	const struct profile_thread *thread; /* null for a function */
	guint active; /* a function's calls on the stack that is being visited */
};

/* A node of the profile, as a walk from callers to callees needs it. */
struct call {
	struct row *row;
	struct call *caller, *first_callee, *next;
	double total;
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

/* A function that recurses counts once, by its outermost call. */
static void totals_add(const struct call *call)
{
	while (call) {
		if (call->row->active++ == 0)
			call->row->total += call->total;

		const struct call *next = call->first_callee;
		for (; !next && call; call = call->caller) {
			call->row->active--;
			next = call->next;
		}
		call = next;
	}
}

static GPtrArray *function_rows(const struct profile *profile)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
	struct call *calls = g_new0(struct call, profile->nodes->len + 1), *outermost = NULL;
	GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);

	/* Backwards, callees come before their callers. */
	for (guint i = profile->nodes->len; i-- > 0;) {
		const struct profile_node *node = profile->nodes->pdata[i];
		struct call *call = &calls[i], **siblings = &outermost;

		call->row = g_hash_table_lookup(by_name, node->name);
		if (!call->row) {
			call->row = row_add(rows, node->name);
			g_hash_table_insert(by_name, (void *)node->name, call->row);
		}
		call->row->self += node->self;
		call->total += node->self;
		if (node->parent->parent) {
			call->caller = &calls[node->parent->index];
			call->caller->total += call->total;
			siblings = &call->caller->first_callee;
		}
		call->next = *siblings;
		*siblings = call;
	}
	totals_add(outermost);
	g_free(calls);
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
			row->thread = thread;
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
		const struct profile_thread *thread = row->thread;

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
