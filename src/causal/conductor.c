#include "causal/conductor.h"

#define TICK (10 * NS_PER_MS)
#define POLLING_TICK NS_PER_MS
#define FIRST_LOOK (30 * NS_PER_MS)

/*
 * Short experiments give a short run many of them. Long ones let queues fill and drain, so they
 * grow as the run goes on.
 */
#define SHORTEST (100 * NS_PER_MS)
#define LONGEST (1000 * NS_PER_MS)
#define LENGTHS_PER_RUN 40
#define WARM_UPS_PER_LENGTH 2

#define VISITS_WANTED 5
#define VISITS_WANTED_OF_SLOW_POINT 2

/* Returns false once the program has ended. */
static bool tick(struct conductor *conductor)
{
	uint64_t pause = conductor->meter.needs_polling ? POLLING_TICK : TICK;
	bool going = background_rest(&conductor->background, pause);

	board_notice_progress(conductor->board);
	meter_poll(&conductor->meter);
	survey_poll(conductor->survey);
	return going;
}

static bool wait_until(struct conductor *conductor, uint64_t time)
{
	while (board_time() < time) {
		if (!tick(conductor))
			return false;
	}
	return true;
}

/* Gives up on a point that has stopped coming while another goes on: the phase has changed. */
static bool wait_for_visit(struct conductor *conductor, int pace, uint64_t patience)
{
	uint64_t deadline = board_time() + patience;
	bool going = true;

	meter_watch(&conductor->meter, pace);
	while (LOAD(conductor->board->watch) != WATCH_MARKED) {
		if (!going)
			return false;
		going = tick(conductor);
		if (board_time() > deadline && meter_others_go_on(&conductor->meter, pace))
			return LOAD(conductor->board->watch) == WATCH_MARKED;
	}
	return true;
}

static uint64_t nanoseconds(double seconds)
{
	return (uint64_t)(seconds * 1e9);
}

static uint64_t experiment_length(const struct conductor *conductor)
{
	uint64_t grown = conductor->time_experimenting / LENGTHS_PER_RUN;

	return conductor->timing.length > 0 ? nanoseconds(conductor->timing.length)
					    : CLAMP(grown, SHORTEST, LONGEST);
}

/* From one visit to a later one, so that no part of a unit of work is left uncounted. */
static bool measure(struct conductor *conductor, int pace)
{
	struct meter *meter = &conductor->meter;
	uint64_t length = experiment_length(conductor), patience = MAX(4 * length, LONGEST);

	if (!wait_until(conductor, board_time() + length / WARM_UPS_PER_LENGTH) ||
	    !wait_for_visit(conductor, pace, patience))
		return false;
	meter_start(meter);
	if (!wait_until(conductor, MIN(meter->start.time, board_time()) + length))
		return false;
	for (;;) {
		if (!wait_for_visit(conductor, pace, patience))
			return false;

		const struct board_mark *end = &conductor->board->mark;
		uint64_t visits =
			end->points[pace].departures - meter->start.points[pace].departures;
		if (visits >= VISITS_WANTED || (visits >= VISITS_WANTED_OF_SLOW_POINT &&
						end->time - meter->start.time > LONGEST))
			return true;
	}
}

static bool experiment_make(struct conductor *conductor, struct candidate *candidate, int speedup)
{
	struct survey *survey = conductor->survey;
	uint64_t began = board_time();
	int pace;

	while ((pace = meter_choose_pace(&conductor->meter)) < 0) {
		if (!tick(conductor))
			return false;
	}
	board_select(conductor->board, candidate_ranges(candidate), candidate->call, speedup);
	bool whole = measure(conductor, pace);
	board_select(conductor->board, NULL, 0, 0);
	survey_digest(survey);
	conductor->time_experimenting += board_time() - began;
	if (!whole)
		return false;

	struct experiment *experiment =
		run_add_experiment(conductor->run, candidate->name, speedup);
	meter_finish(&conductor->meter, pace, experiment);
	survey_describe(survey, candidate, experiment);
	STORE(conductor->experiments, conductor->run->experiments->len);
	return true;
}

static void round_make(struct conductor *conductor)
{
	g_autoptr(GPtrArray) chosen = plan_choose(conductor->plan, conductor->survey);

	if (chosen->len == 0) {
		wait_until(conductor, board_time() + FIRST_LOOK);
		survey_digest(conductor->survey);
		return;
	}

	struct candidate *candidate = chosen->pdata[0];
	for (int i = 0; i < ROUND_LENGTH; i++) {
		int speedup = i == ROUND_LENGTH / 2
				      ? 0
				      : plan_next_speedup(conductor->plan, candidate->name);

		if (!experiment_make(conductor, candidate, speedup))
			return;
	}
}

/* What runs before the first visit is start-up, and is no candidate. */
static bool wait_for_progress(struct conductor *conductor)
{
	if (!wait_until(conductor, conductor->started + nanoseconds(conductor->timing.wait)))
		return false;
	for (uint64_t visits = 1; visits <= 2; visits++) {
		while (meter_update(&conductor->meter) < visits) {
			if (!tick(conductor))
				return false;
		}
		if (visits == 1)
			survey_skip(conductor->survey);
	}
	wait_until(conductor, board_time() + FIRST_LOOK);
	survey_digest(conductor->survey);
	return true;
}

static void *conduct(void *data)
{
	struct conductor *conductor = data;

	if (!conductor->only_watch && wait_for_progress(conductor)) {
		uint64_t began = board_time(), allowed = nanoseconds(conductor->timing.duration);

		while (!background_is_stopping(&conductor->background) &&
		       (!allowed || board_time() - began < allowed))
			round_make(conductor);
	}
	while (tick(conductor))
		;
	return NULL;
}

void conductor_start(struct conductor *conductor)
{
	meter_init(&conductor->meter, conductor->board, conductor->points);
	conductor->started = board_time();
	background_start(&conductor->background, "conductor", conduct, conductor);
}

void conductor_stop(struct conductor *conductor)
{
	background_stop(&conductor->background);
	meter_update(&conductor->meter);
}
