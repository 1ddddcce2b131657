#include "causal/meter.h"

#include "causal/match.h"

/* With fewer in one experiment, a point that does not set the pace tells nothing. */
#define REGULAR_VISITS 3

void meter_init(struct meter *meter, struct board *board, char **wanted)
{
	memset(meter, 0, sizeof(*meter));
	meter->board = board;
	meter->wanted = wanted;
	memset(board->points, 0, sizeof(board->points));
	STORE(board->watch, WATCH_NOTHING);
}

uint64_t meter_visits(const struct meter *meter, int point)
{
	return LOAD(meter->board->points[point].departures.count);
}

static void point_learn(struct meter *meter, int slot)
{
	const char *name = board_name(meter->board, &meter->board->point_names[slot]);
	struct meter_point *point = &meter->points[slot];

	if (!name || !*name)
		return;
	point->kind = (enum point_kind)name[0];
	point->name = results_string(name + 1);
	point->wanted = !meter->wanted || list_matches_text(meter->wanted, point->name) ||
			any_matches(meter->wanted, line_matches, point->name);
	meter->needs_polling |= point->wanted && point->kind == POINT_COZ_LATENCY;
}

uint64_t meter_update(struct meter *meter)
{
	uint64_t most = 0;

	for (int i = 0; i < BOARD_POINTS; i++) {
		if (!meter->points[i].name)
			point_learn(meter, i);
		if (meter->points[i].wanted)
			most = MAX(most, meter_visits(meter, i));
	}
	return most;
}

int meter_choose_pace(struct meter *meter)
{
	uint64_t pace_visits = 0;
	int pace = -1;

	meter_update(meter);
	for (int i = 0; i < BOARD_POINTS; i++) {
		uint64_t all = meter->points[i].wanted ? meter_visits(meter, i) : 0;
		uint64_t visits = all - meter->points[i].visits_before;

		/* A mark that has come only once may never come again. */
		if (all < 2)
			continue;
		meter->points[i].visits_before = all;
		if (pace_visits < REGULAR_VISITS
			    ? visits > pace_visits
			    : visits >= REGULAR_VISITS && visits < pace_visits) {
			pace = i;
			pace_visits = visits;
		}
	}
	return pace;
}

bool meter_others_go_on(struct meter *meter, int point)
{
	meter_update(meter);
	for (int i = 0; i < BOARD_POINTS; i++) {
		if (i != point && meter->points[i].wanted &&
		    meter_visits(meter, i) - meter->points[i].visits_at_watch >= REGULAR_VISITS)
			return true;
	}
	return false;
}

void meter_watch(struct meter *meter, int point)
{
	for (int i = 0; i < BOARD_POINTS; i++) {
		if (meter->points[i].wanted)
			meter->points[i].visits_at_watch = meter_visits(meter, i);
	}
	STORE(meter->board->watch, WATCH_NOTHING);
	STORE(meter->board->watched_count, meter_visits(meter, point));
	STORE(meter->board->watch, point + 1);
}

void meter_start(struct meter *meter)
{
	meter->start = meter->board->mark;
	meter_poll(meter);
	meter->polled_since = meter->polled_until;
	for (int i = 0; i < BOARD_POINTS; i++)
		meter->points[i].polled_flight = 0;
}

void meter_poll(struct meter *meter)
{
	uint64_t now = board_time() - board_delay(meter->board);
	double step = (double)(int64_t)(now - meter->polled_until);

	meter->polled_until = now;
	for (int i = 0; meter->needs_polling && i < BOARD_POINTS; i++) {
		struct meter_point *point = &meter->points[i];

		if (point->kind != POINT_COZ_LATENCY)
			continue;

		uint64_t departures = meter_visits(meter, i);
		int64_t in_flight =
			(int64_t)(LOAD(meter->board->points[i].arrivals.count) - departures);
		point->polled_flight += step * (double)(in_flight + point->last_in_flight) / 2;
		point->last_in_flight = in_flight;
	}
}

/* The time that all requests have spent in flight until the mark, in the bits above FLIGHT_BITS. */
static uint64_t flight_time(const struct board_mark *mark, int point)
{
	uint64_t stamps = mark->points[point].stamps;
	int64_t in_flight = (int64_t)(stamps << (64 - FLIGHT_BITS)) >> (64 - FLIGHT_BITS);

	return (uint64_t)in_flight * FLIGHT_STAMP(mark->time - mark->delay) - stamps;
}

static double mean_in_flight(const struct meter *meter, int point, uint64_t duration)
{
	if (meter->points[point].kind == POINT_COZ_LATENCY) {
		int64_t polled = (int64_t)(meter->polled_until - meter->polled_since);

		return polled > 0 ? MAX(meter->points[point].polled_flight, 0) / (double)polled : 0;
	}

	int64_t time = (int64_t)(flight_time(&meter->board->mark, point) -
				 flight_time(&meter->start, point));
	return (double)MAX(time >> FLIGHT_BITS, 0) / (double)duration;
}

void meter_finish(struct meter *meter, int pace, struct experiment *experiment)
{
	const struct board_mark *start = &meter->start, *end = &meter->board->mark;
	int64_t duration = (int64_t)((end->time - start->time) - (end->delay - start->delay));

	/* With all of its work taken away, a program may seem to take a little less than no time.
	 */
	experiment->duration = (uint64_t)MAX(duration, 1);
	meter_update(meter);
	for (int i = 0; i < BOARD_POINTS; i++) {
		struct visits visits = {
			.point = meter->points[i].name,
			.is_latency = meter->points[i].kind != POINT_THROUGHPUT,
			.count = end->points[i].departures - start->points[i].departures,
		};

		if (!meter->points[i].wanted ||
		    (int64_t)visits.count < (i == pace ? 1 : REGULAR_VISITS))
			continue;
		if (visits.is_latency) {
			visits.arrivals =
				(end->points[i].arrivals - start->points[i].arrivals) & G_MAXINT64;
			visits.in_flight = mean_in_flight(meter, i, experiment->duration);
		}
		g_array_append_val(experiment->visits, visits);
	}
}
