/*
 * usage: bench-scale [GLOB]
 * Every interface on a usual input and on one ten times the size: time and peak memory of the whole
 * command, the best of three runs. Rows that start with "bare" are the program on its own.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"

#define PROGRAM "\"$FIXTURES/bench-scale-program\" "
#define ROCREG "\"$BIN/rocreg\" "
#define TOOL "\"$FIXTURES/libshim-silent-tool.so\" "
#define TRACE ROCREG "trace -o out.json "
#define SAMPLE ROCREG "sample -o out.html "
#define ROCPROF_ATTACH "\"$BIN/rocprof-attach\" -p $TARGET -d 1 -t " TOOL
#define CAUSAL_POINTS ROCREG "causal --reset -s 50 -o points.coz "
#define CAUSAL ROCREG "causal -e --reset -s 50 -o out.coz --function 'work' "

enum {
	RUNS = 3,
	GROWTH = 10,
	LIBRARIES = 400,
	FUNCTIONS = 2000,
	ROUNDS = 40000,
	RANKS_USUAL = 100
};

static const struct row {
	const char *name;
	long usual;
	const char *command;
	const char *target; /* arguments of a program that runs meanwhile, as $TARGET */
} rows[] = {
	{ "bare: libraries", LIBRARIES, PROGRAM "libraries $N", NULL },
	{ "environment: libraries", LIBRARIES,
	  "env ROCP_TOOL_LIBRARIES=" TOOL PROGRAM "libraries $N", NULL },
	{ "run: libraries", LIBRARIES, ROCREG "run -t " TOOL PROGRAM "libraries $N", NULL },
	{ "doctor CMD: libraries", LIBRARIES, ROCREG "doctor -- " PROGRAM "libraries $N", NULL },
	{ "doctor -p: libraries", LIBRARIES, ROCREG "doctor -p $TARGET", "libraries" },
	{ "doctor FILE: libraries", LIBRARIES, ROCREG "doctor $(seq -f %g.so 0 $((N - 1)))", NULL },
	{ "attach: libraries", LIBRARIES, ROCREG "attach -p $TARGET -d 0.001 -t " TOOL,
	  "libraries" },
	{ "rocprof-attach: libraries", LIBRARIES, ROCPROF_ATTACH, "libraries" },
	{ "trace: libraries", LIBRARIES, TRACE PROGRAM "libraries $N calls 1", NULL },
	{ "trace -p: libraries", LIBRARIES, TRACE "-p $TARGET -d 0.001", "libraries" },
	{ "sample: libraries", LIBRARIES, SAMPLE PROGRAM "libraries $N", NULL },
	{ "sample --wall: libraries", LIBRARIES, SAMPLE "--wall " PROGRAM "libraries $N", NULL },
	{ "sample -p: libraries", LIBRARIES, SAMPLE "-p $TARGET -d 0.001", "libraries" },
	{ "causal: libraries", LIBRARIES, CAUSAL_POINTS PROGRAM "libraries $N rounds 40000", NULL },
	{ "bare: threads", 500, PROGRAM "threads $N", NULL },
	{ "doctor CMD: threads", 500, ROCREG "doctor -- " PROGRAM "threads $N", NULL },
	{ "trace: threads", 500, TRACE PROGRAM "threads $N", NULL },
	{ "sample: threads", 500, SAMPLE PROGRAM "threads $N", NULL },
	{ "sample --wall: threads", 500, SAMPLE "--wall " PROGRAM "threads $N", NULL },
	{ "causal: threads", 500, CAUSAL PROGRAM "threads $N work 2000", NULL },
	{ "doctor -p: threads", 500, ROCREG "doctor -p $TARGET", "sleepers" },
	{ "attach: threads", 500, ROCREG "attach -p $TARGET -d 0.001 -t " TOOL, "sleepers" },
	{ "rocprof-attach: threads", 500, ROCPROF_ATTACH, "sleepers" },
	{ "trace -p: threads", 500, TRACE "-p $TARGET -d 0.001", "sleepers" },
	{ "sample -p: threads", 500, SAMPLE "-p $TARGET -d 0.001", "sleepers" },
	{ "sample --wall -p: threads", 500, SAMPLE "--wall -p $TARGET -d 0.001", "sleepers" },
	{ "bare: processes", 100, PROGRAM "processes $N", NULL },
	{ "run: processes", 100, ROCREG "run " PROGRAM "processes $N", NULL },
	{ "doctor CMD: processes", 100, ROCREG "doctor -- " PROGRAM "processes $N", NULL },
	{ "trace: processes", 100, TRACE PROGRAM "processes $N", NULL },
	{ "trace, a file each: processes", 100,
	  ROCREG "trace -o each-%p.json " PROGRAM "processes $N", NULL },
	{ "sample: processes", 100, SAMPLE PROGRAM "processes $N", NULL },
	{ "sample --wall: processes", 100, SAMPLE "--wall " PROGRAM "processes $N", NULL },
	{ "causal: processes", 100, CAUSAL_POINTS PROGRAM "processes $N rounds 40000", NULL },
	{ "bare: tables", 800, PROGRAM "tables $N", NULL },
	{ "run: tables", 800, ROCREG "run -t " TOOL PROGRAM "tables $N", NULL },
	{ "attach: tables", 800, ROCREG "attach -p $TARGET -d 0.001 -t " TOOL, "tables" },
	{ "trace: tables", 800, TRACE PROGRAM "tables $N calls 1", NULL },
	{ "bare: calls", 1000000, PROGRAM "calls $N", NULL },
	{ "trace: calls", 1000000, TRACE PROGRAM "calls $N", NULL },
	{ "causal: calls", 1000000, CAUSAL PROGRAM "calls $N work 2000", NULL },
	{ "bare: progress", ROUNDS, PROGRAM "rounds $N", NULL },
	{ "causal: progress", ROUNDS, CAUSAL_POINTS PROGRAM "rounds $N", NULL },
	{ "report .json: ranks", RANKS_USUAL, ROCREG "report -o out.json $(seq -f rank%g.json $N)",
	  NULL },
	{ "report .html: ranks", RANKS_USUAL, ROCREG "report -o out.html $(seq -f rank%g.html $N)",
	  NULL },
	{ "report .coz: ranks", RANKS_USUAL, ROCREG "report -o out.coz $(seq -f rank%g.coz $N)",
	  NULL },
	{ "bare: debug information", FUNCTIONS, PROGRAM "work $N", NULL },
	{ "sample: debug information", FUNCTIONS, SAMPLE "--lines " PROGRAM "work $N", NULL },
	{ "causal: debug information", FUNCTIONS, CAUSAL PROGRAM "work $N", NULL },
	{ "causal --list: debug information", FUNCTIONS,
	  ROCREG "causal --list --lines -- ./large-$N.so", NULL },
};

/* work() spreads a fixed amount of it over all the functions. */
static void build_large_library(int functions)
{
	g_autoptr(GString) source = g_string_new("static volatile long sink;\n");

	for (int i = 0; i < functions; i++)
		g_string_append_printf(
			source,
			"static void f%d(void)\n{\n\tfor (int i = 0; i < %d; i++)\n\t\tsink += i;\n}\n",
			i, 50000000 / functions);
	g_string_append(source, "void work(void)\n{\n");
	for (int i = 0; i < functions; i++)
		g_string_append_printf(source, "\tf%d();\n", i);
	g_string_append(source, "}\n");
	assert_true(g_file_set_contents("large.c", source->str, -1, NULL));
	must_run("cc -g -shared -fPIC large.c -o large-%d.so", functions);
}

static void prepare(void)
{
	copy_numbered("\"$FIXTURES/libbench-plain.so\"", "%g.so", GROWTH * LIBRARIES);
	build_large_library(FUNCTIONS);
	build_large_library(GROWTH * FUNCTIONS);
	must_run(TRACE PROGRAM "calls 1000 && " SAMPLE PROGRAM "work %d && " CAUSAL PROGRAM
			       "work %d",
		 FUNCTIONS, FUNCTIONS);
	copy_numbered("out.json", "rank%g.json", GROWTH * RANKS_USUAL);
	copy_numbered("out.html", "rank%g.html", GROWTH * RANKS_USUAL);
	copy_numbered("out.coz", "rank%g.coz", GROWTH * RANKS_USUAL);
}

/* Returns milliseconds. */
static double time_once(const char *command, double *mebibytes)
{
	const char *line = text("exec %s >log 2>&1", command);
	gint64 start = g_get_monotonic_time();
	struct rusage usage;
	pid_t child = fork();
	int status;

	if (child == 0)
		_exit(execl("/bin/sh", "sh", "-c", line, NULL));
	assert_int_equal(wait4(child, &status, 0, &usage), child);
	/* The doctor says 1 of a program that has no tool. */
	if (status != 0 && !(strstr(command, "doctor") && WEXITSTATUS(status) == 1))
		fail_msg("%s failed: %s", command, read_file("log"));
	*mebibytes = (double)usage.ru_maxrss / 1024;
	return (double)(g_get_monotonic_time() - start) / 1000;
}

static double measure(const struct row *row, long size)
{
	struct process *target =
		row->target ? process_start("exec " PROGRAM "%s %ld wait 1", row->target, size)
			    : NULL;
	double best = G_MAXDOUBLE;
	double mebibytes = 0;

	if (target) {
		process_read_line(target);
		g_setenv("TARGET", text("%d", process_pid(target)), TRUE);
	}
	g_setenv("N", text("%ld", size), TRUE);
	for (int run = 0; run < RUNS; run++) {
		double time = time_once(row->command, &mebibytes);

		best = MIN(best, time);
	}
	if (target)
		process_finish(target);
	printf("%10ld%9.1f%7.1f", size, best, mebibytes);
	return best;
}

int main(int argc, char **argv)
{
	if (test_setup(NULL) != 0)
		return 1;
	prepare();
	printf("%-34s%10s%9s%7s%10s%9s%7s%8s\n", "scale", "size", "ms", "MiB", "size", "ms", "MiB",
	       "growth");
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		double usual;

		if (argc > 1 && !g_pattern_match_simple(argv[1], row->name))
			continue;
		printf("%-34s", row->name);
		usual = measure(row, row->usual);
		printf("%7.1fx\n", measure(row, GROWTH * row->usual) / usual);
		fflush(stdout);
	}
	return test_teardown(NULL);
}
