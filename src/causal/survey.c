#include "causal/survey.h"

#include <math.h>

/* What is left of `recent` after each digest. */
#define FADE 0.6
/* Bounds the memory in a long wait for a digest. */
#define STACKS_KEPT 20000

struct survey *survey_new(struct board *board, const struct scope *scope)
{
	struct survey *survey = g_new0(struct survey, 1);

	candidates_init(&survey->candidates, board, scope);
	survey->contention = contention_new();
	survey->stacks = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
					       (GDestroyNotify)g_bytes_unref, NULL);
	return survey;
}

void survey_free(struct survey *survey)
{
	g_hash_table_unref(survey->stacks);
	contention_free(survey->contention);
	candidates_clear(&survey->candidates);
	g_free(survey);
}

/* One that is being written, or overwritten, is skipped: these only guide the choice. */
static void sample_take(struct survey *survey, struct board_sample *sample, uint64_t number)
{
	if (LOAD(sample->turn) != number + 1)
		return;

	size_t depth = LOAD(sample->depth), microseconds = LOAD(sample->microseconds);
	g_autoptr(GBytes) stack =
		g_bytes_new(sample->places, MIN(depth, BOARD_DEPTH) * sizeof(uint64_t));
	uint32_t tid = LOAD(sample->tid);

	if (LOAD(sample->turn) != number + 1)
		return;
	microseconds += GPOINTER_TO_SIZE(g_hash_table_lookup(survey->stacks, stack));
	g_hash_table_insert(survey->stacks, g_steal_pointer(&stack),
			    GSIZE_TO_POINTER(microseconds));
	contention_add_thread(survey->contention, tid);
}

static void candidate_add_time(struct candidate *candidate, double time, double interest)
{
	candidate->latest += time;
	candidate->recent += time;
	candidate->total += time;
	candidate->interest += interest;
}

static void survey_add_time(struct survey *survey, double time)
{
	survey->latest += time;
	survey->recent += time;
	survey->total += time;
}

static gboolean stack_digest(void *stack, void *microseconds, void *data)
{
	struct survey *survey = data;
	double time = 1000.0 * (double)GPOINTER_TO_SIZE(microseconds), interest = time;
	gsize size;
	const uint64_t *places = g_bytes_get_data(stack, &size);

	survey->stacks_digested++;
	for (size_t i = 0; i < size / sizeof(*places); i++) {
		const GPtrArray *found = candidates_at(&survey->candidates, places[i]);

		if (found->len > 0 && interest == time)
			survey->candidates.binaries[PLACE_BINARY(places[i])]->time += time;
		for (guint j = 0; j < found->len; j++) {
			struct candidate *candidate = found->pdata[j];

			/* Recursion counts once, and a runtime call is timed by the clock. */
			if (candidate->last_stack == survey->stacks_digested || candidate->call)
				continue;
			candidate->last_stack = survey->stacks_digested;
			candidate_add_time(candidate, time, interest);
			interest /= 2;
		}
	}
	survey_add_time(survey, time);
	return TRUE;
}

static void calls_digest(struct survey *survey)
{
	for (unsigned int slot = 0; slot < BOARD_CALLS; slot++) {
		uint64_t time = LOAD(survey->candidates.board->call_time[slot]);
		double more = (double)(time - survey->call_time_seen[slot]);

		if (time == survey->call_time_seen[slot])
			continue;
		survey->call_time_seen[slot] = time;
		survey_add_time(survey, more);

		struct candidate *candidate = candidates_for_call(&survey->candidates, slot);
		if (candidate)
			candidate_add_time(candidate, more, more);
	}
}

static void survey_fade(struct survey *survey)
{
	for (guint i = 0; i < survey->candidates.all->len; i++) {
		struct candidate *candidate = survey->candidates.all->pdata[i];

		candidate->latest = 0;
		candidate->recent *= FADE;
		candidate->interest *= FADE;
	}
	survey->latest = 0;
	survey->recent *= FADE;
}

static void stacks_digest(struct survey *survey)
{
	if (!survey->has_faded)
		survey_fade(survey);
	survey->has_faded = true;
	calls_digest(survey);
	g_hash_table_foreach_remove(survey->stacks, stack_digest, survey);
}

void survey_poll(struct survey *survey)
{
	struct board *board = survey->candidates.board;
	uint64_t posted = LOAD(board->samples_posted);

	if (posted - survey->samples_read > BOARD_SAMPLES)
		survey->samples_read = posted - BOARD_SAMPLES;
	for (; survey->samples_read != posted; survey->samples_read++)
		sample_take(survey, &board->samples[survey->samples_read % BOARD_SAMPLES],
			    survey->samples_read);
	if (g_hash_table_size(survey->stacks) > STACKS_KEPT)
		stacks_digest(survey);
	contention_update(survey->contention);
}

void survey_digest(struct survey *survey)
{
	survey_poll(survey);
	survey->waited = contention_take_share(survey->contention);
	stacks_digest(survey);
	survey->has_faded = false;
}

void survey_skip(struct survey *survey)
{
	survey_poll(survey);
	g_hash_table_remove_all(survey->stacks);
	for (size_t slot = 0; slot < BOARD_CALLS; slot++)
		survey->call_time_seen[slot] = LOAD(survey->candidates.board->call_time[slot]);
}

static uint64_t survey_samples(const struct survey *survey, double time)
{
	return (uint64_t)round(time / (double)MAX(survey->candidates.board->period, 1));
}

void survey_describe(const struct survey *survey, const struct candidate *candidate,
		     struct experiment *experiment)
{
	experiment->selected_samples = survey_samples(survey, candidate->latest);
	experiment->samples = survey_samples(survey, survey->latest);
	experiment->waited = survey->waited;
}

void survey_conclude(struct survey *survey, struct run *run)
{
	const struct binary *busiest = NULL;

	survey_digest(survey);
	run->samples = survey_samples(survey, survey->total);
	for (guint i = 0; i < survey->candidates.all->len; i++) {
		const struct candidate *candidate = survey->candidates.all->pdata[i];
		struct sample_count count = { results_string(candidate->name),
					      survey_samples(survey, candidate->total) };

		if (count.count > 0)
			g_array_append_val(run->sample_counts, count);
	}
	for (size_t i = 0; i < BOARD_BINARIES; i++) {
		const struct binary *binary = survey->candidates.binaries[i];

		if (binary && binary->is_own && (!busiest || binary->time > busiest->time))
			busiest = binary;
	}
	if (busiest) {
		run->binary = results_string(busiest->path);
		run->build = busiest->build;
	}
}
