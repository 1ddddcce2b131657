/* What causal experiments have measured. Times are in nanoseconds, and all strings are interned. */
#pragma once

#include <stdint.h>

#include "report/error.h"

/* The point of an end-to-end experiment: the program's exit. */
#define END_TO_END_POINT "end-to-end"

struct visits {
	const char *point;
	bool is_latency;
	uint64_t count;    /* for latency, the departures */
	uint64_t arrivals; /* these two for latency alone */
	double in_flight;  /* on average */
};

struct experiment {
	const char *selected; /* a function, a runtime call or file:line */
	int speedup;          /* percent */
	uint64_t duration;    /* virtual: what it would have been with that speed-up */
	uint64_t selected_samples, samples;
	GArray *visits;
	double waited; /* the part of their time that threads waited for a CPU; not stored */
};

struct sample_count {
	const char *location;
	uint64_t count;
};

/* One rocreg command. */
struct run {
	uint64_t start; /* since 1970 */
	uint64_t duration;
	const char *command;
	const char *binary, *build; /* where most candidates' samples fell, and its build ID */
	uint64_t seed;
	uint64_t samples;
	GArray *experiments;
	GArray *sample_counts;
	GPtrArray *notes; /* why it is empty, noisy or incomplete */
};

/* A profile is the runs, in the order in which they were added. */
GPtrArray *results_new(void);

/* Takes over the runs of `more`, apart from those that are there already. */
void results_absorb(GPtrArray *profile, GPtrArray *more);

/* Of the runs with experiments, the first command that is known and is not `command`; or null. */
const char *results_other_command(const GPtrArray *profile, const char *command);

struct run *results_add_run(GPtrArray *profile);

/* The result is good until the next one is added. */
struct experiment *run_add_experiment(struct run *run, const char *selected, int speedup);

void run_add_note(struct run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Any bytes, as the one-line text that every format can hold. */
const char *results_string(const char *text);
