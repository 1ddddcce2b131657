/* A tiny runtime that stands in for ROCTx's ranges, so that the samples need no ROCm. */
#pragma once

#include <stdint.h>

void roctxMarkA(const char *message);
int roctxRangePushA(const char *message); /* returns the depth of the new range */
int roctxRangePop(void);                  /* returns the depth of the range it ends, or -1 */

/* What the runtime shares with tools. It starts with its size, and only grows at the end. */
struct sample_table {
	uint64_t size;
	void (*mark)(const char *message);
	int (*range_push)(const char *message);
	int (*range_pop)(void);
};
