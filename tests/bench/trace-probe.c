/* usage: bench-trace-probe malloc|init|range THREADS CALLS. Prints the nanoseconds a call takes. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/format.h"
#include "base/macro.h"
#include "trace/fixtures/signatures.h"
#include "trace/fixtures/tables.h"

static const char *kind;
static long calls;

static void *make_calls(UNUSED void *data)
{
	if (streq(kind, "malloc")) {
		for (long i = 0; i < calls; i++)
			hipMalloc();
	} else if (streq(kind, "init")) {
		for (long i = 0; i < calls; i++)
			hipInit(0);
	} else {
		for (long i = 0; i < calls; i += 2) {
			roctxRangePushA("a range of a usual length");
			roctxRangePop();
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[64];
	size_t count = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;

	if (count == 0 || count > ARRAY_SIZE(threads))
		return 2;
	kind = argv[1];
	calls = strtol(argv[3], NULL, 10);

	uint64_t start = clock_ns(CLOCK_MONOTONIC);
	for (size_t i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, make_calls, NULL);
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("%.2f\n", (double)(clock_ns(CLOCK_MONOTONIC) - start) / (double)calls);
	return 0;
}
