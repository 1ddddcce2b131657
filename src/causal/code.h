/* The functions and lines in a stretch of machine code, each with the scope's word on it. */
#pragma once

#include "causal/scope.h"

struct code_piece {
	const char *name; /* a function, or FILE:LINE; interned */
	bool is_line;
	const char *left_out; /* why; or null */
	uint64_t start, end;
};

struct code_walk {
	const struct scope *scope;
	struct debuginfo *info;
	const char *binary;
	bool functions, lines; /* which of them to visit */
	void (*visit)(const struct code_piece *piece, void *data);
	void *data;
};

/*
 * Visits each stretch of that range once for each function and line that it is part
 * of, from the innermost inlined one outwards.
 */
void code_walk(const struct code_walk *walk, uint64_t start, uint64_t end);
