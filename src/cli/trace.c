#include "base/settings.h"
#include "cli/capture.h"
#include "cli/command.h"
#include "cli/output-name.h"
#include "report/trace-records.h"

static char *output;
static char **runtimes, **functions, **excluded;

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	  "Write the trace here (default: trace.json); %p is the PID, %r the rank", "FILE.json" },
	{ "runtime", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &runtimes,
	  "Trace only these runtimes: hip, hip_compiler, hsa, roctx, rccl, ...", "LIST" },
	{ "function", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &functions, "Trace only these functions",
	  "LIST" },
	{ "exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &excluded, "Leave out these functions",
	  "LIST" },
	TARGET_OPTIONS,
	{ 0 },
};

static void set_list(struct capture *capture, const char *name, char **items)
{
	g_autofree char *list = option_join(items);

	capture_set(capture, name, list);
}

static bool write_trace(struct recording *recording, const char *path, void *summary,
			GError **error)
{
	g_autoptr(trace_file_t) file =
		trace_file_open(path, recording_header(recording)->origin_ns, error);

	return file &&
	       trace_add_recording(&(struct trace_sink){ .file = file, .summary = summary },
				   recording, error) &&
	       trace_file_commit(file, error);
}

static void explain_empty_trace(const struct capture *capture)
{
	const struct session_header *header = recording_header(capture->recording);
	struct settings settings;

	if (header->processes == 0 || header->failure)
		return;
	settings_read(&settings);
	if (header->runtimes > 0 && (runtimes || functions || excluded))
		say("the trace is empty: no call passed --runtime, --function and --exclude");
	else if (capture->target.pid)
		say("the trace is empty: no call began meanwhile; rocreg doctor -p %d tells more",
		    capture->target.pid);
	else if (!settings_flag(&settings, SETTING_ENABLED, true))
		say("the trace is empty: %s turns the shim off; unset it",
		    setting_name(SETTING_ENABLED));
	else if (header->runtimes > 0)
		say("the trace is empty: a runtime was loaded, but never called");
	else if (settings_flag(&settings, SETTING_SECURE, false))
		say("the trace is empty: no runtime registered, or %s refused it; rocreg doctor -- CMD tells which",
		    setting_name(SETTING_SECURE));
	else
		say("the trace is empty: no runtime registered, unless in a process that had lost LD_PRELOAD; rocreg doctor -- CMD tells more");
}

static void report(struct capture *capture, const char *pattern, GError **error)
{
	g_autoptr(trace_summary_t) summary = trace_summary_new();

	trace_select_processes(capture->recording);
	if (!capture_write(capture, pattern, write_trace, summary, error))
		return;
	trace_summary_print(summary, SUMMARY_ROWS, stderr);
	if (trace_summary_is_empty(summary))
		explain_empty_trace(capture);
}

static int trace(char **arguments, GError **error)
{
	static const char *const endings[] = { ".json", NULL };
	const char *pattern = output ? output : "trace.json";
	g_autoptr(capture_t) capture = NULL;

	if (output_name_check(pattern, endings, error) < 0 ||
	    !(capture = capture_new("trace", arguments, error)))
		return 0;
	set_list(capture, ENV_TRACE_RUNTIMES, runtimes);
	set_list(capture, ENV_TRACE_FUNCTIONS, functions);
	set_list(capture, ENV_TRACE_EXCLUDE, excluded);

	if (capture_run(capture, error))
		report(capture, pattern, error);
	return capture_finish(capture, error);
}

const struct command trace_command = {
	.name = "trace",
	.summary = "Record every runtime call and ROCTx range",
	.arguments = TARGET_ARGUMENTS,
	.help = "A LIST holds names or patterns such as hipMem*, separated by commas.\n"
		"Open the trace at https://ui.perfetto.dev.\n\n"
		"Examples:\n"
		"  rocreg trace -- ./program\n"
		"  rocreg trace -o step.json --runtime hip,roctx -- python3 train.py\n"
		"  rocreg trace --function 'hipMem*' --exclude hipMemGetInfo -- ./program\n"
		"  rocreg trace -p 1234 -d 2.5\n"
		"  mpirun -n 4 rocreg trace -o rank-%r.json -- ./program\n",
	.options = options,
	.takes_command = true,
	.run = trace,
};
