#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/examine.h"
#include "cli/option-values.h"

enum {
	STATUS_PROBLEM = 1,
	STATUS_UNEXAMINED = 2,
};

static char *pid_text;
static gboolean json;
static gboolean verbose;

static const GOptionEntry options[] = {
	{ "pid", 'p', 0, G_OPTION_ARG_FILENAME, &pid_text,
	  "Examine a running process and its children, without stopping them", "PID" },
	{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the report as JSON", NULL },
	{ "verbose", 'v', 0, G_OPTION_ARG_NONE, &verbose, "Also list each decision of the shim",
	  NULL },
	{ 0 },
};

static bool take_pid(struct visit *visit, GError **error)
{
	int pid;

	return option_parse_pid("-p", pid_text, &pid, error) && examine_pid(visit, pid, error);
}

static void complain(const char *path, const GError *error)
{
	g_autofree char *program = g_find_program_in_path(path);

	if (program && !g_error_matches(error, ELF_FILE_ERROR, ELF_FILE_ERROR_DAMAGED))
		say("%s; to run it, use rocreg doctor -- %s", error->message, path);
	else
		say("%s", error->message);
}

/* Returns whether all could be read. The others are examined all the same. */
static bool take_files(struct visit *visit, char **paths)
{
	g_autoptr(GPtrArray) libraries = g_ptr_array_new();

	for (char **path = paths; *path; path++) {
		const struct library *library = library_at(*path);

		if (library->file)
			g_ptr_array_add(libraries, (void *)library);
		else
			complain(*path, library->error);
	}
	if (libraries->len > 0)
		visit_admit(visit, examine_files(libraries));
	return libraries->len == g_strv_length(paths);
}

/* The command keeps standard output, unless the JSON needs it to itself. */
static bool take_command(struct visit *visit, char **command, GError **error)
{
	const int output = json ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
	bool done;

	if (output >= 0)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	done = examine_command(visit, command, error);
	if (output >= 0) {
		dup2(output, STDOUT_FILENO);
		close(output);
	}
	return done;
}

static bool print(struct visit *visit, bool after_command, GError **error)
{
	FILE *file = after_command && !json ? stderr : stdout;
	g_autoptr(GString) out = g_string_new(file == stderr ? "\n" : "");

	visit_conclude(visit);
	if (json)
		print_json(out, visit);
	else
		print_text(out, visit, verbose);
	return (fputs(out->str, file) != EOF && fflush(file) == 0) ||
	       error_set(error, "cannot write the report: %s", g_strerror(errno));
}

static int run(char **arguments, GError **error)
{
	const bool has_command = arguments[0] && streq(arguments[0], "--");
	g_autoptr(visit_t) visit = visit_new();
	bool complete;

	if (!pid_text == !arguments[0] ||
	    (!has_command && g_strv_contains((const char *const *)arguments, "--")))
		return error_set_status(error, STATUS_USAGE,
					"give one of -- CMD, -p PID and FILE...");
	if (has_command && !take_command(visit, arguments + 1, error))
		return 0;
	complete =
		has_command || (pid_text ? take_pid(visit, error) : take_files(visit, arguments));
	if ((complete || visit->count > 0) && !print(visit, has_command, error))
		return STATUS_UNEXAMINED;
	if (!complete)
		return STATUS_UNEXAMINED;
	return findings_count_problems(visit->findings) > 0 ? STATUS_PROBLEM
							    : MAX(visit->command_status, 0);
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Find out why a trace is empty",
	.arguments = "(-- CMD [ARG...] | -p PID | FILE...)",
	.help = "Shows the runtimes, tools, shims, SDKs and settings of a command, a running process or\n"
		"library files, then each problem and its remedy. A command runs unchanged, and files are\n"
		"not loaded. The exit status is 1 if there is a problem, 2 if something could not be\n"
		"examined, and otherwise that of the command, or 0.\n\n"
		"Examples:\n"
		"  rocreg doctor -- python3 train.py\n"
		"  rocreg doctor -- rocprofv3 --hip-trace -- ./program\n"
		"  ROCP_TOOL_LIBRARIES=./libtool.so rocreg doctor -v -- ./program\n"
		"  rocreg doctor -p 4242\n"
		"  rocreg doctor ./libtool.so /opt/rocm/lib/libamdhip64.so\n"
		"  rocreg doctor --json -- ./program | jq .problems",
	.options = options,
	.keeps_dashes = true,
	.run = run,
};
