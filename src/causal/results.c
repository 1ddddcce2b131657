#include "causal/results.h"

#include "elf/intern.h"
#include "report/text.h"

static void experiment_clear(void *data)
{
	g_array_unref(((struct experiment *)data)->visits);
}

static void run_free(void *data)
{
	struct run *run = data;

	g_array_unref(run->experiments);
	g_array_unref(run->sample_counts);
	g_ptr_array_unref(run->notes);
	g_free(run);
}

GPtrArray *results_new(void)
{
	return g_ptr_array_new_with_free_func(run_free);
}

static guint run_hash(const void *run)
{
	const uint64_t *start = &((const struct run *)run)->start;

	/* A run with no start equals no other. */
	return *start ? g_int64_hash(start) : g_direct_hash(run);
}

static gboolean run_equals(const void *left, const void *right)
{
	const struct run *a = left, *b = right;

	return a->start != 0 && a->start == b->start && a->duration == b->duration &&
	       a->experiments->len == b->experiments->len;
}

void results_absorb(GPtrArray *profile, GPtrArray *more)
{
	g_autoptr(GHashTable) known = g_hash_table_new(run_hash, run_equals);
	gsize count;
	g_autofree void **runs = g_ptr_array_steal(more, &count);

	for (guint i = 0; i < profile->len; i++)
		g_hash_table_add(known, profile->pdata[i]);
	for (gsize i = 0; i < count; i++) {
		if (g_hash_table_contains(known, runs[i])) {
			run_free(runs[i]);
		} else {
			g_hash_table_add(known, runs[i]);
			g_ptr_array_add(profile, runs[i]);
		}
	}
}

const char *results_other_command(const GPtrArray *profile, const char *command)
{
	for (guint i = 0; i < profile->len; i++) {
		const struct run *run = profile->pdata[i];

		if (run->experiments->len > 0 && *run->command && run->command != command)
			return run->command;
	}
	return NULL;
}

struct run *results_add_run(GPtrArray *profile)
{
	struct run *run = g_new0(struct run, 1);

	run->command = run->binary = run->build = results_string("");
	run->experiments = g_array_new(FALSE, FALSE, sizeof(struct experiment));
	g_array_set_clear_func(run->experiments, experiment_clear);
	run->sample_counts = g_array_new(FALSE, FALSE, sizeof(struct sample_count));
	run->notes = g_ptr_array_new();
	g_ptr_array_add(profile, run);
	return run;
}

struct experiment *run_add_experiment(struct run *run, const char *selected, int speedup)
{
	struct experiment experiment = {
		.selected = results_string(selected),
		.speedup = speedup,
		.visits = g_array_new(FALSE, FALSE, sizeof(struct visits)),
	};

	g_array_append_val(run->experiments, experiment);
	return &g_array_index(run->experiments, struct experiment, run->experiments->len - 1);
}

void run_add_note(struct run *run, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *note = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_ptr_array_add(run->notes, (char *)results_string(note));
}

const char *results_string(const char *text)
{
	g_autofree char *printable = text_printable(text);

	return intern(printable);
}
