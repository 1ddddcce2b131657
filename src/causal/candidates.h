/*
 * The code that could be sped up. A binary is read only where samples have fallen, a whole function
 * at a time, so its size does not matter.
 */
#pragma once

#include "causal/board-file.h"
#include "causal/scope.h"

struct candidate {
	const char *name;
	GArray *ranges;    /* struct board_range; see candidate_ranges() */
	unsigned int call; /* a runtime call's slot plus 1, or 0 */
	bool named;        /* by the user, so it is tried however little it runs */

	/* Nanoseconds spent in it and in what it calls. */
	double latest; /* between the last two digests of the survey */
	double recent; /* fading */
	double total;
	double interest; /* like `recent`, but each call that leads further counts for half */
	uint64_t last_stack;
};

struct binary {
	const char *path, *build;
	struct debuginfo *info; /* null if it is out of scope or unreadable */
	char *problem;
	bool is_own; /* in scope as a whole */
	bool has_functions, has_lines;
	double time; /* in stacks whose innermost candidate is here */
};

struct candidates {
	struct board *board;
	const struct scope *scope;
	GPtrArray *all;
	GHashTable *by_name, *by_place, *functions_read;
	struct binary *binaries[BOARD_BINARIES];
};

void candidates_init(struct candidates *candidates, struct board *board, const struct scope *scope);
void candidates_clear(struct candidates *candidates);

/* Those that a place is part of, innermost first. */
const GPtrArray *candidates_at(struct candidates *candidates, uint64_t place);

/* Null if the call in that slot is out of scope. */
struct candidate *candidates_for_call(struct candidates *candidates, unsigned int slot);

/* In order and apart. */
const GArray *candidate_ranges(struct candidate *candidate);
