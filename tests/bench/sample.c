/* How right and how costly `rocreg sample` is at 1 kHz, beside `perf record` where that works. */
#include <stdio.h>

#include "bench/median.h"
#include "sample/stacks.h"

#define PROBE "\"$FIXTURES/bench-sample-probe\" "
#define RUNS 3

static const struct {
	const char *title, *prefix;
} contenders[] = {
	{ "plain", "" },
	{ "rocreg", SAMPLE "-o a.folded" },
	{ "--timers", SAMPLE "--timers -o a.folded" },
	{ "--wall", SAMPLE "--wall -o a.folded" },
	{ "perf", "perf record -o perf.data -q -N -e task-clock -F 1000 --call-graph dwarf --" },
};

static size_t contender_count = ARRAY_SIZE(contenders);

static void measure_error(const char *title, const char *arguments, const char *part,
			  const char *rest, double truth)
{
	double sum = 0, worst = 0;

	for (int i = 0; i < RUNS; i++) {
		double error = share(sample("%s", arguments), part, rest) - truth;

		sum += ABS(error);
		worst = MAX(worst, ABS(error));
	}
	printf("%-44s %8.2f %8.2f\n", title, sum / RUNS, worst);
}

static void measure_accuracy(void)
{
	printf("%-44s %8s %8s\n", "Error in points", "mean", "worst");
	measure_error("75% and 25% on two threads", STACKS "split", ";three_quarters;",
		      ";one_quarter;", 75);
	measure_error("the same with --timers", "--timers " STACKS "split", ";three_quarters;",
		      ";one_quarter;", 75);
	measure_error("the same with --wall", "--wall " STACKS "split", ";three_quarters;",
		      ";one_quarter;", 75);
	measure_error("half in 1000 threads of 0.6 ms", STACKS "short", ";short_thread;",
		      ";three_quarters;", 50);
	measure_error("half in the kernel", STACKS "kernel", ";in_kernel;", ";one_quarter;", 50);
}

/* Prints the median of what the command prints, under each contender. */
static void measure_cost(const char *title, const char *command)
{
	double results[ARRAY_SIZE(contenders)][RUNS];

	for (int round = 0; round < RUNS; round++) {
		for (size_t i = 0; i < contender_count; i++)
			results[i][round] = g_ascii_strtod(
				must_run("%s %s", contenders[i].prefix, command).out, NULL);
	}
	printf("%-44s", title);
	for (size_t i = 0; i < contender_count; i++)
		printf(" %8.2f", median(results[i], RUNS));
	printf("\n");
}

static void print_cost_heading(void)
{
	if (run("%s true", contenders[contender_count - 1].prefix).status != 0)
		contender_count--;
	printf("%-44s", "Cost");
	for (size_t i = 0; i < contender_count; i++)
		printf(" %8s", contenders[i].title);
	printf("\n");
}

/* usage: bench-sample [accuracy | compute | threads] */
int main(int argc, char **argv)
{
	if (test_setup(NULL) != 0)
		return 1;
	setvbuf(stdout, NULL, _IOLBF, 0);
	if (argc < 2 || streq(argv[1], "accuracy"))
		measure_accuracy();
	if (argc < 2 || !streq(argv[1], "accuracy"))
		print_cost_heading();
	if (argc < 2 || streq(argv[1], "compute")) {
		measure_cost("% of time lost, 10 frames deep", PROBE "compute 5");
		measure_cost("% of time lost, 100 frames deep", PROBE "compute 95");
		measure_cost("the same on a stack of 100 KiB", PROBE "compute 95 100000");
	}
	if (argc < 2 || streq(argv[1], "threads")) {
		measure_cost("us to wake a thread and be woken", PROBE "switch");
		measure_cost("us to create and join a thread", PROBE "create");
	}
	return test_teardown(NULL);
}
