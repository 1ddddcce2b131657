/*
 * usage: bench-sample-probe compute DEPTH [STACK_BYTES] | switch | create
 *
 * compute prints the percentage of its time that it loses to interruptions, which it finds as gaps
 * between readings of the clock. The others print the microseconds that one operation takes.
 */
#include <alloca.h>
#include <sched.h>
#include <unistd.h>

#include "sample/fixtures/burn.h"

#define SECOND 1000000000
#define SHORTEST_GAP 400   /* nanoseconds: far more than a reading takes */
#define LONGEST_GAP 200000 /* in a longer one, something else has had the core */

static NAMED double compute(long depth) /* NOLINT(misc-no-recursion) */
{
	if (depth > 1) {
		volatile double lost = compute(depth - 1);

		return lost;
	}

	uint64_t lost = 0, passed = 0;
	for (uint64_t last = clock_ns(CLOCK_MONOTONIC); passed < SECOND;) {
		uint64_t gap = clock_ns(CLOCK_MONOTONIC) - last;

		last += gap;
		passed += gap < LONGEST_GAP ? gap : 0;
		lost += gap > SHORTEST_GAP && gap < LONGEST_GAP ? gap : 0;
	}
	return 100 * (double)lost / (double)(passed - lost);
}

static int there[2], back[2];

static void *echo(UNUSED void *data)
{
	for (char byte; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;)
		;
	return NULL;
}

static void *nothing(UNUSED void *data)
{
	return NULL;
}

static double operate(bool switches)
{
	const int operations = switches ? 200000 : 20000;
	cpu_set_t one_core;
	char byte = 0;

	/* Where the scheduler puts the threads would matter more than the profiler. */
	CPU_ZERO(&one_core);
	CPU_SET(sched_getcpu(), &one_core);
	sched_setaffinity(0, sizeof(one_core), &one_core);
	if (pipe(there) != 0 || pipe(back) != 0)
		abort();
	start(echo, NULL);

	uint64_t began = clock_ns(CLOCK_MONOTONIC);
	for (int i = 0; i < operations; i++) {
		if (!switches)
			pthread_join(start(nothing, NULL), NULL);
		else if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
			abort();
	}
	return (double)(clock_ns(CLOCK_MONOTONIC) - began) / 1000 / operations;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	__asm__ volatile("" : : "r"(alloca(argc > 3 ? strtoul(argv[3], NULL, 10) : 1)) : "memory");
	printf("%f\n",
	       argc > 2 ? compute(strtol(argv[2], NULL, 10)) : operate(streq(argv[1], "switch")));
	return 0;
}
