#include "causal/plan.h"

#include <math.h>
#include <stdlib.h>

#include "causal/analysis.h"

#define DEFAULT_STEP 5
/* Of recent time. Code that takes less could gain little more than the noise. */
#define MINIMUM_SHARE 0.01
#define MINIMUM_NAMED_SHARE 0.0001

struct deck {
	GRand *random;
	GArray *left;
	unsigned int dealt;
};

struct plan {
	const GArray *speedups;
	uint32_t seed;
	GHashTable *decks; /* by candidate */
};

/* A missing number is -1. */
static int percent_take(const char **at)
{
	char *end;

	if (!g_ascii_isdigit(**at))
		return -1;

	guint64 value = g_ascii_strtoull(*at, &end, 10);
	*at = end + (*end == '%');
	return value <= 100 ? (int)value : -1;
}

static bool range_parse(const char *item, bool *chosen)
{
	int first = percent_take(&item), last = first, step = DEFAULT_STEP;

	if (*item == '-') {
		item++;
		last = percent_take(&item);
		if (*item == ':') {
			item++;
			step = percent_take(&item);
		}
	}
	if (*item || first < 0 || last < first || step <= 0)
		return false;
	for (int percent = first; percent <= last; percent += step)
		chosen[percent] = true;
	return true;
}

GArray *speedups_parse(const char *text, GError **error)
{
	g_auto(GStrv) items = g_strsplit_set(text, ",; \t\r\n", -1);
	g_autoptr(GArray) speedups = g_array_new(FALSE, FALSE, sizeof(int));
	const char *bad = text;
	bool chosen[101] = { 0 };

	for (char **item = items; *item; item++) {
		if (**item && (bad = range_parse(*item, chosen) ? NULL : *item))
			break;
	}
	if (bad) {
		(void)error_set_status(
			error, STATUS_USAGE,
			"--speedups takes whole percentages from 0 to 100, as in 10,25,40-80:20, not \"%s\"",
			bad);
		return NULL;
	}
	for (int percent = 1; percent <= 100; percent++) {
		if (chosen[percent])
			g_array_append_val(speedups, percent);
	}
	return g_steal_pointer(&speedups);
}

static void deck_free(void *data)
{
	struct deck *deck = data;

	g_rand_free(deck->random);
	g_array_unref(deck->left);
	g_free(deck);
}

struct plan *plan_new(const GArray *speedups, uint32_t seed)
{
	struct plan *plan = g_new(struct plan, 1);

	*plan = (struct plan){ speedups, seed,
			       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, deck_free) };
	return plan;
}

void plan_free(struct plan *plan)
{
	g_hash_table_unref(plan->decks);
	g_free(plan);
}

static double priority(const struct plan *plan, const struct candidate *candidate)
{
	const struct deck *deck = g_hash_table_lookup(plan->decks, candidate->name);
	double turns = 1 + (deck ? deck->dealt : 0);

	return (candidate->named ? 1 : sqrt(candidate->interest)) / turns;
}

static int candidate_compare(const void *left, const void *right, void *plan)
{
	const struct candidate *a = *(struct candidate *const *)left;
	const struct candidate *b = *(struct candidate *const *)right;

	if (priority(plan, a) != priority(plan, b))
		return priority(plan, a) < priority(plan, b) ? 1 : -1;
	return strcmp(a->name, b->name);
}

GPtrArray *plan_choose(struct plan *plan, const struct survey *survey)
{
	GPtrArray *chosen = g_ptr_array_new();

	for (guint i = 0; i < survey->candidates.all->len; i++) {
		struct candidate *candidate = survey->candidates.all->pdata[i];
		double minimum = candidate->named ? MINIMUM_NAMED_SHARE : MINIMUM_SHARE;

		if (candidate->recent > minimum * survey->recent)
			g_ptr_array_add(chosen, candidate);
	}
	g_ptr_array_sort_with_data(chosen, candidate_compare, plan);
	return chosen;
}

/* The ranking is made at one speed-up, so that one comes first. */
static guint reference_position(const GArray *speedups)
{
	guint best = 0;

	for (guint i = 1; i < speedups->len; i++) {
		if (abs(g_array_index(speedups, int, i) - PREFERRED_REFERENCE) <
		    abs(g_array_index(speedups, int, best) - PREFERRED_REFERENCE))
			best = i;
	}
	return best;
}

int plan_next_speedup(struct plan *plan, const char *candidate)
{
	struct deck *deck = g_hash_table_lookup(plan->decks, candidate);
	guint position;

	if (!deck) {
		deck = g_new0(struct deck, 1);
		deck->random = g_rand_new_with_seed(plan->seed ^ g_str_hash(candidate));
		deck->left = g_array_new(FALSE, FALSE, sizeof(int));
		g_hash_table_insert(plan->decks, (char *)candidate, deck);
	}
	deck->dealt++;
	if (plan->speedups->len == 0)
		return 0;
	if (deck->left->len == 0) {
		g_array_append_vals(deck->left, plan->speedups->data, plan->speedups->len);
		position = reference_position(deck->left);
	} else {
		position = g_rand_int_range(deck->random, 0, (gint32)deck->left->len);
	}

	int speedup = g_array_index(deck->left, int, position);
	g_array_remove_index(deck->left, position);
	return speedup;
}
