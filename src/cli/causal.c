#include "cli/causal.h"

#include "causal/list.h"
#include "cli/command.h"
#include "cli/launch.h"
#include "cli/option-values.h"
#include "cli/output-name.h"

#define FREQUENCY_LOWEST 100
#define FREQUENCY_HIGHEST 20000
#define RUN_LIMIT 100000

static struct causal_options options = { .runs = 1, .frequency = 1000 };

#define LIST_OPTION(name, field, help, argument)                                        \
	{                                                                               \
		name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.field, help, argument \
	}

static const GOptionEntry entries[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
	  "Add to this .coz, .json or .html file (default: causal.html)", "FILE" },
	{ "reset", 0, 0, G_OPTION_ARG_NONE, &options.reset, "Drop the runs that FILE holds", NULL },
	LIST_OPTION("function", scope.functions, "Try only these functions or runtime calls",
		    "LIST"),
	LIST_OPTION("line", scope.lines, "Try only these lines, each as FILE:LINE", "LIST"),
	{ "lines", 0, 0, G_OPTION_ARG_NONE, &options.scope.by_line,
	  "Try source lines, not functions", NULL },
	LIST_OPTION("source", scope.sources, "Try only code from these source files or folders",
		    "LIST"),
	LIST_OPTION("binary", scope.binaries,
		    "Try only code in these binaries (default: all but the system's)", "LIST"),
	LIST_OPTION("exclude-function", scope.excluded_functions, "Leave out these functions",
		    "LIST"),
	LIST_OPTION("exclude-source", scope.excluded_sources, "Leave out these source files",
		    "LIST"),
	LIST_OPTION("exclude-binary", scope.excluded_binaries, "Leave out these binaries", "LIST"),
	{ "list", 0, 0, G_OPTION_ARG_NONE, &options.list,
	  "Run nothing; print what is eligible, and why the rest is not", NULL },
	LIST_OPTION("progress", points, "Measure only these progress points", "LIST"),
	{ "end-to-end", 'e', 0, G_OPTION_ARG_NONE, &options.end_to_end,
	  "Measure the run time, with one run for each experiment", NULL },
	{ "speedups", 's', 0, G_OPTION_ARG_FILENAME, &options.speedup_list,
	  "Percentages, as in 10,25,40-80:20 (default: " DEFAULT_SPEEDUPS
	  "; with -e " DEFAULT_END_TO_END_SPEEDUPS ")",
	  "LIST" },
	{ "runs", 'n', 0, G_OPTION_ARG_FILENAME, &options.runs_text, "Do it all N times", "N" },
	{ "seed", 0, 0, G_OPTION_ARG_FILENAME, &options.seed_text, "Fix the order of the speed-ups",
	  "N" },
	{ "plan", 0, 0, G_OPTION_ARG_FILENAME, &options.plan,
	  "Run nothing; write the runs here as commands, one a line (-: standard output)", "FILE" },
	{ "wait", 'w', 0, G_OPTION_ARG_FILENAME, &options.wait, "Let the program warm up first",
	  "SECONDS" },
	{ "duration", 'd', 0, G_OPTION_ARG_FILENAME, &options.duration,
	  "Stop experimenting after this time", "SECONDS" },
	{ "length", 0, 0, G_OPTION_ARG_FILENAME, &options.length,
	  "Of each experiment (default: from 0.1, growing to 1)", "SECONDS" },
	{ "frequency", 'f', 0, G_OPTION_ARG_FILENAME, &options.frequency_text,
	  "Samples per second of each thread's CPU time (default: 1000)", "HZ" },
	{ "timer", 0, 0, G_OPTION_ARG_NONE, &options.timer, "Sample with timers, not perf events",
	  NULL },
	{ 0 },
};

static bool seconds_parse(const char *option, const char *text, double *seconds, GError **error)
{
	if (!text)
		return true;
	if (options.end_to_end)
		return error_set_status(error, STATUS_USAGE,
					"%s does not go with --end-to-end, which times whole runs",
					option);
	return option_parse_time(option, text, seconds, error);
}

static bool options_complete(GError **error)
{
	const char *speedups = options.end_to_end ? DEFAULT_END_TO_END_SPEEDUPS : DEFAULT_SPEEDUPS;

	options.is_default_output = !options.output;
	if (options.is_default_output)
		options.output = g_strdup("causal.html");
	options.seed = g_random_int_range(0, G_MAXINT32);
	list_tidy(&options.points);
	if (options.points && options.end_to_end)
		return error_set_status(
			error, STATUS_USAGE,
			"--progress does not go with --end-to-end, which times whole runs");
	return scope_prepare(&options.scope, error) &&
	       (options.speedups = speedups_parse(
			options.speedup_list ? options.speedup_list : speedups, error)) &&
	       option_parse_count("--runs", options.runs_text, 1, RUN_LIMIT, &options.runs,
				  error) &&
	       option_parse_count("--seed", options.seed_text, 0, G_MAXUINT32, &options.seed,
				  error) &&
	       option_parse_count("--frequency", options.frequency_text, FREQUENCY_LOWEST,
				  FREQUENCY_HIGHEST, &options.frequency, error) &&
	       seconds_parse("--wait", options.wait, &options.timing.wait, error) &&
	       seconds_parse("--duration", options.duration, &options.timing.duration, error) &&
	       seconds_parse("--length", options.length, &options.timing.length, error);
}

static void list(char **command, GError **error)
{
	struct launch launch = { 0 };

	if (launch_init_as_is(&launch, command, error) &&
	    list_print(&options.scope, launch.program, error))
		say("runtime calls, and libraries that are loaded later, become eligible as they run");
	launch_clear(&launch);
}

static int causal(char **command, GError **error)
{
	if (!options_complete(error))
		return 0;
	if (options.list) {
		list(command, error);
		return 0;
	}

	int format = output_name_check(options.output, results_endings, error);
	if (format < 0)
		return 0;
	options.format = (enum results_format)format;
	if (!options.plan)
		return causal_record(&options, command, error);
	causal_write_plan(&options, entries, command, error);
	return 0;
}

const struct command causal_command = {
	.name = "causal",
	.summary = "Predict what speeding up a function, line or runtime call would gain",
	.arguments = "-- CMD [ARG...]",
	.help = "Mark where a unit of work ends with ROCREG_PROGRESS() from <rocreg/progress.h>,\n"
		"with coz.h or with ROCTx; or use --end-to-end. Runs into one FILE add up.\n"
		"A LIST holds names or patterns such as solve_*, separated by commas.\n\n"
		"Examples:\n"
		"  rocreg causal -- ./program\n"
		"  rocreg causal --function hipMemcpy --speedups 30 -- ./program\n"
		"  rocreg causal --lines --source solve.c -n 3 -o solve.coz -- ./program\n"
		"  rocreg causal --end-to-end --function pack,solve -- ./program\n"
		"  rocreg causal --plan jobs.txt -n 20 -o runs.coz -- ./program\n",
	.options = entries,
	.takes_command = true,
	.run = causal,
};
