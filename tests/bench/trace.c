/*
 * What tracing adds to a call, beside uftrace where that is installed; what reporting ten million
 * calls takes; and how long the agent takes to start in a running process.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/median.h"
#include "report/recording.h"
#include "support/agent.h"
#include "support/support.h"

#define PROBE "\"$FIXTURES/bench-trace-probe\" "
#define CALLS 2000000
#define RUNS 5

enum {
	UNTRACED,
	OURS,
	UFTRACE,
	CONTENDERS
};

static void measure_calls(const char *title, const char *arguments, int contenders)
{
	static const char *const prefixes[] = { "", ROCREG "trace -o /dev/null",
						"uftrace record --force --no-event" };
	double times[CONTENDERS][RUNS];

	for (int round = 0; round < RUNS; round++) {
		for (int i = 0; i < contenders; i++)
			times[i][round] =
				g_ascii_strtod(must_run("%s " PROBE "%s %d; rm -rf uftrace.data",
							prefixes[i], arguments, CALLS)
						       .out,
					       NULL);
	}

	double untraced = median(times[UNTRACED], RUNS),
	       ours = median(times[OURS], RUNS) - untraced;
	printf("%-28s %9.1f %9.1f", title, untraced, ours);
	if (contenders > UFTRACE) {
		double theirs = median(times[UFTRACE], RUNS) - untraced;

		printf(" %9.1f %9.2f", theirs, ours / theirs);
	}
	printf("\n");
}

static void measure_report(const char *title, const char *arguments)
{
	gint64 start = g_get_monotonic_time();
	const char *line = text("exec " ROCREG "%s > /dev/null 2>&1", arguments);
	struct rusage usage;
	int status;

	fflush(stdout);
	pid_t child = fork();
	if (child == 0)
		_exit(execl("/bin/sh", "sh", "-c", line, NULL));
	assert_true(wait4(child, &status, 0, &usage) == child && status == 0);
	printf("%-40s %7.2f s %6.1f MiB\n", title, (double)(g_get_monotonic_time() - start) / 1e6,
	       (double)usage.ru_maxrss / 1024);
}

static void measure_sessions(void)
{
	double starts[101], stops[ARRAY_SIZE(starts)];
	void *runtimes = dlopen(BUILD_DIR "/tests/fixtures/libtrace-tables.so", RTLD_NOW);
	const rocprofiler_tool_configure_attach_result_t *agent = agent_get();

	assert_non_null(runtimes);
	g_setenv(ENV_MODE, "trace", TRUE);
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		g_autoptr(recording_t) recording = recording_create(NULL);

		g_setenv(ENV_RECORDING, recording_folder(recording), TRUE);
		gint64 before = g_get_monotonic_time();
		assert_int_equal(agent->tool_attach(NULL, NULL, 0, NULL), 0);
		gint64 between = g_get_monotonic_time();
		agent->tool_detach(NULL);
		starts[i] = (double)(between - before) / 1000;
		stops[i] = (double)(g_get_monotonic_time() - between) / 1000;
		recording_delete(recording);
	}
	printf("\nSessions with 808 slots: the first start %.2f ms", starts[0]);
	printf(", then start %.2f ms, stop %.2f ms\n", median(starts, ARRAY_SIZE(starts)),
	       median(stops, ARRAY_SIZE(stops)));
}

int main(void)
{
	if (test_setup(NULL) != 0)
		return 1;

	int contenders = run("command -v uftrace").status == 0 ? CONTENDERS : UFTRACE;

	printf("%-28s %9s %9s %9s %9s\n", "ns per call", "untraced", "+rocreg", "+uftrace",
	       "ratio");
	measure_calls("through a table", "malloc 1", contenders);
	measure_calls("through a table, 2 threads", "malloc 2", contenders);
	measure_calls("through an import", "init 1", contenders);
	measure_calls("ROCTx push or pop", "range 1", contenders);
	g_setenv("ROCREG_CLOCK", "monotonic", TRUE);
	measure_calls("without a time-stamp counter", "malloc 1", contenders);
	g_unsetenv("ROCREG_CLOCK");

	printf("\n10 million calls on 8 threads\n");
	measure_report("run, and write the trace", "trace " PROBE "malloc 8 1250000");
	measure_report("merge that trace into another", "report -o all.json trace.json");
	must_run("rm *.json");
	measure_report("the same as ROCTx ranges", "trace " PROBE "range 8 1250000");
	measure_report("merge that trace into another", "report -o all.json trace.json");
	measure_sessions();
	return test_teardown(NULL);
}
