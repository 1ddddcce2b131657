/*
 * usage: bench-startup [PEER_LIBRARY]
 * What a program pays to load the shim and register its tables: the median over fresh processes,
 * taken in turn with a library that does nothing and, if given, any other build of the shim.
 */
#include <stdio.h>

#include "bench/median.h"
#include "support/support.h"

#define SECURE "ROCPROFILER_REGISTER_SECURE=1"
#define FORWARD "ROCPROFILER_REGISTER_LIBRARY=./host.so"

enum {
	FLOOR,
	OURS,
	PEER,
	CONTENDERS,
	CROWD_MAX = 4000
};

static const struct scene {
	const char *name;
	const char *variables;
	int crowd;
	int tables;
	int runs;
	int status;
} scenes[] = {
	{ "idle", "", 0, 4, 201, 1 },
	{ "idle, 400 libraries", "", 400, 4, 21, 1 },
	{ "idle, 4,000 libraries", "", 4000, 4, 5, 1 },
	{ "secure", SECURE, 0, 4, 201, 1 },
	{ "secure, 400 libraries", SECURE, 400, 4, 21, 1 },
	{ "secure, 4,000 libraries", SECURE, 4000, 4, 5, 1 },
	{ "forward to an SDK", FORWARD, 0, 4, 201, 0 },
	{ "forward, 4,000 libraries", FORWARD, 4000, 4, 5, 0 },
	{ "idle, 10,000 tables", "", 0, 10000, 5, 1 },
	{ "idle, 100,000 tables", "", 0, 100000, 5, 1 },
};

/* Returns a negative time if the contender's answer is wrong. */
static double time_once(const struct scene *scene, int contender)
{
	char *status;
	double time = g_ascii_strtod(
		must_run("%s exec \"$FIXTURES/bench-startup-probe\" ./shim%d.so %d %d",
			 scene->variables, contender, scene->crowd, scene->tables)
			.out,
		&status);

	return contender == FLOOR || strtol(status, NULL, 10) == scene->status ? time : -1;
}

static void measure(const struct scene *scene, int contenders)
{
	g_autofree double *times = g_new(double, contenders * scene->runs);

	for (int run = 0; run < scene->runs; run++) {
		for (int contender = 0; contender < contenders; contender++)
			times[contender * scene->runs + run] = time_once(scene, contender);
	}
	printf("%-26s", scene->name);
	for (int contender = 0; contender < contenders; contender++) {
		double *own = times + contender * scene->runs;
		double time = median(own, scene->runs);

		if (own[0] < 0)
			printf("%19s", "refuses");
		else
			printf("%10.1f %7.2fx", time, time / median(times, scene->runs));
	}
	printf("\n");
}

int main(int argc, char **argv)
{
	g_autofree char *peer = argc > 1 ? g_canonicalize_filename(argv[1], NULL) : NULL;

	if (test_setup(NULL) != 0)
		return 1;
	/* All are copied alike, as the way a file entered the page cache changes its load time. */
	must_run(
		"cp \"$FIXTURES/libbench-sdk.so\" host.so && cp \"$FIXTURES/libbench-floor.so\" shim%d.so &&"
		"cp \"$FIXTURES/libbench-plain.so\" libamdhip64.so.7 &&"
		"cp \"$LIB/librocprofiler-register.so.0\" shim%d.so",
		FLOOR, OURS);
	copy_numbered("libamdhip64.so.7", "%g.so", CROWD_MAX);
	if (peer) {
		g_setenv("PEER", peer, TRUE);
		must_run("cp \"$PEER\" shim%d.so", PEER);
	}

	printf("%-26s%19s%19s%19s\n", "start-up, us and x floor", "floor", "ours",
	       peer ? "peer" : "");
	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++)
		measure(&scenes[i], peer ? CONTENDERS : PEER);
	return test_teardown(NULL);
}
