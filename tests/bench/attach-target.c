/*
 * Calls through its table without rest, beside N sleeping threads. It prints
 * when its first wrapped call was made, and the longest gap between two calls, both in nanoseconds.
 */
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "attach/fixtures/target.h"
#include "base/clock.h"

enum {
	SETTLE_NS = 2000000
};

static long real(long value)
{
	return value + 1;
}

struct target_table table = { sizeof(table), real };

static long now(void)
{
	return (long)clock_ns(CLOCK_MONOTONIC);
}

static void *rest(UNUSED void *data)
{
	for (;;)
		pause();
	return NULL;
}

static void watch_one_attach(void)
{
	long before = now();
	long first = 0;
	long longest = 0;

	while (!first || before < first + SETTLE_NS) {
		long (*call)(long) = __atomic_load_n(&table.call, __ATOMIC_ACQUIRE);
		long after;

		/* Mostly in its own code, as a real program is. */
		for (volatile int i = 0; i < 1000; i++)
			;
		call(1);
		after = now();
		longest = after - before > longest ? after - before : longest;
		first = first || call == real ? first : after;
		before = after;
	}
	printf("%ld %ld\n", first, longest);
}

int main(int argc, char **argv)
{
	rocprofiler_register_library_indentifier_t id;
	void *list[] = { &table };
	pthread_t thread;

	setvbuf(stdout, NULL, _IOLBF, 0);
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	rocprofiler_register_library_api_table("rccl", NULL, 1, list, 1, &id);
	for (long i = argc > 1 ? strtol(argv[1], NULL, 10) : 0; i > 0; i--)
		CHECK(!pthread_create(&thread, NULL, rest, NULL));
	puts("ready");
	watch_one_attach();
	getchar();
	return 0;
}
