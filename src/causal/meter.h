/* The progress points, and what passed them between two marks. */
#pragma once

#include "causal/board-file.h"
#include "causal/results.h"

struct meter_point {
	const char *name; /* null until the point exists */
	enum point_kind kind;
	bool wanted;
	uint64_t visits_before; /* when the pace was last chosen */
	uint64_t visits_at_watch;
	double polled_flight; /* requests in flight, times virtual nanoseconds */
	int64_t last_in_flight;
};

struct meter {
	struct board *board;
	char **wanted; /* globs; null for all */
	struct meter_point points[BOARD_POINTS];
	bool needs_polling;
	uint64_t polled_since, polled_until; /* virtual times */
	struct board_mark start;
};

/* For a new run of the program: all counts go back to zero. */
void meter_init(struct meter *meter, struct board *board, char **wanted);

/* Learns of new points. Returns the most visits that a wanted one has had. */
uint64_t meter_update(struct meter *meter);

/*
 * The point whose visits begin and end the next experiment: the slowest that has been coming
 * regularly since the last call. -1 if none has been visited since.
 */
int meter_choose_pace(struct meter *meter);

uint64_t meter_visits(const struct meter *meter, int point);

/* Whether other points have been coming regularly since meter_watch(), and this one has not. */
bool meter_others_go_on(struct meter *meter, int point);

/* Asks for a mark at the next visit. The board's `watch` tells when it is there. */
void meter_watch(struct meter *meter, int point);

/* Measuring runs from the board's mark at the first of these to its mark at the last. */
void meter_start(struct meter *meter);
void meter_poll(struct meter *meter);
void meter_finish(struct meter *meter, int pace, struct experiment *experiment);
