/* Reads folded stacks without the product's parser. */
#pragma once

#include "support/support.h"

#define SAMPLE ROCREG "sample "
#define STACKS "\"$FIXTURES/sample-stacks\" "
#define THREADS "\"$FIXTURES/sample-threads\" "
#define HABITS "\"$FIXTURES/sample-habits\" "

#define FROM_MAIN "^sample-stacks[^;]*;_start;.*;main;scenarios_run;"

/* Ticks are few, and on a busy machine they fall unevenly. */
#define TICK_TOLERANCE 12

/* Runs `rocreg sample` with these arguments, and gives its folded stacks. */
const char *sample(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The sum of the counts of the stacks that match a regular expression. Each is given a last ';'. */
long count(const char *folded, const char *pattern);

/* The first's share of the two, in percent. */
double share(const char *folded, const char *pattern, const char *other);

/*
 * Checks that the stacks that match `part`, of which there are some, all match `whole`. A sample
 * can land on any instruction, so `whole` must not ask for a frame inside the last one of `part`.
 */
#define assert_stacks(folded, part, whole) check_stacks(folded, part, whole, __FILE__, __LINE__)
void check_stacks(const char *folded, const char *part, const char *whole, const char *file,
		  int line);
