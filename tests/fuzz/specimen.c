/* A small library with an import, data, and calls that are inlined into each other. */
#include <stdlib.h>

int specimen_total;
void specimen_run(int count);

static inline __attribute__((always_inline)) void add(int number)
{
	specimen_total += number + (int)random();
}

static inline __attribute__((always_inline)) void add_twice(int number)
{
	add(number);
	add(specimen_total);
}

void specimen_run(int count)
{
	for (int i = 0; i < count; i++)
		add_twice(i);
}
