/*
 * usage: bench-attach
 * From asking for an attach to the first wrapped call, and the longest that the target's busy
 * thread went without a call meanwhile. Each run has a fresh target. gdb is the peer, if installed.
 */
#include <stdio.h>

#include <rocprofiler-sdk-rocattach/rocattach.h>

#include "bench/median.h"
#include "support/support.h"

#define TOOL BUILD_DIR "/tests/fixtures/libbench-attach-tool.so"
#define ATTACH "exec \"$BIN/rocreg\" attach -t " TOOL " -d 0.05 -p $TARGET"
#define GDB "exec gdb -nx -batch -p $TARGET -ex 'call (void *)dlopen(\"" TOOL "\", 2)'"

enum {
	RUNS_MAX = 41
};

static const struct scene {
	const char *name;
	const char *command; /* null: the library, from this process */
	const char *variables;
	int sleepers;
	int runs;
} scenes[] = {
	{ "library, ptrace", NULL, "", 0, RUNS_MAX },
	{ "library, opted in", NULL, "ROCP_TOOL_ATTACH=1", 0, RUNS_MAX },
	{ "library, 1,000 threads", NULL, "", 1000, 11 },
	{ "rocreg attach", ATTACH, "", 0, 21 },
	{ "gdb -p", GDB, "", 0, 3 },
};

static void time_once(const struct scene *scene, double *delay, double *pause)
{
	struct process *target = process_start("%s exec \"$FIXTURES/bench-attach-target\" %d",
					       scene->variables, scene->sleepers);
	gint64 start;
	char *rest;

	process_read_line(target);
	g_setenv("TARGET", text("%d", process_pid(target)), TRUE);
	g_usleep(5000); /* for the scheduler to give it a core of its own */
	start = g_get_monotonic_time();
	if (scene->command)
		must_run("%s", scene->command);
	else
		assert_int_equal(rocattach_attach(process_pid(target)), 0);
	*delay = (g_ascii_strtod(process_read_line(target), &rest) / 1e3 - (double)start) / 1e3;
	*pause = g_ascii_strtod(rest, NULL) / 1e6;
	rocattach_detach(0);
	process_finish(target);
}

int main(void)
{
	if (test_setup(NULL) != 0)
		return 1;
	g_setenv("ROCPROF_ATTACH_TOOL_LIBRARY", TOOL, TRUE);
	printf("%-26s%14s%8s%16s%8s\n", "attach, ms", "to first call", "worst", "longest pause",
	       "worst");
	for (const struct scene *scene = scenes; scene < scenes + ARRAY_SIZE(scenes); scene++) {
		double delays[RUNS_MAX];
		double pauses[RUNS_MAX];
		double delay;
		double pause;

		if (strstr(scene->name, "gdb") && run("command -v gdb").status != 0)
			continue;
		for (int i = 0; i < scene->runs; i++)
			time_once(scene, &delays[i], &pauses[i]);
		delay = median(delays, scene->runs);
		pause = median(pauses, scene->runs);
		printf("%-26s%14.2f%8.2f%16.2f%8.2f\n", scene->name, delay, delays[scene->runs - 1],
		       pause, pauses[scene->runs - 1]);
	}
	return test_teardown(NULL);
}
