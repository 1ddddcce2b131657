/* For fixtures that check themselves. It needs libc alone, and suits C and C++. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

/* A failure names its line and ends the process. */
#define CHECK(condition)                                                                \
	do {                                                                            \
		if (!(condition)) {                                                     \
			fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                        \
		}                                                                       \
	} while (0)
