#include <locale.h>
#include <stdio.h>

#include <rocprofiler-register/version.h>

#include "base/macro.h"
#include "cli/command.h"
#include "cli/launch.h"

static const struct command *const commands[] = {
	&run_command,    &doctor_command, &attach_command, &trace_command,
	&sample_command, &causal_command, &report_command,
};

static void usage_print(FILE *file)
{
	fputs("Usage:\n  rocreg COMMAND [OPTION...] ...\n\n"
	      "Runs, traces and profiles programs that use ROCm's runtimes.\n\nCommands:\n",
	      file);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(file, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nExamples:\n  rocreg trace -- ./program\n  rocreg trace --help\n  rocreg --version\n",
	      file);
}

static const struct command *command_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (streq(commands[i]->name, name))
			return commands[i];
	}
	return NULL;
}

/* Exits after --help. */
static bool options_parse(const struct command *command, int *argc, char ***argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
	g_autofree char *name = g_strconcat("rocreg ", command->name, NULL);
	g_autoptr(GError) problem = NULL;

	g_set_prgname(name);
	g_option_context_set_summary(context, command->summary);
	g_option_context_set_description(context, command->help);
	g_option_context_set_strict_posix(context, command->takes_command);
	g_option_context_add_main_entries(context, command->options, NULL);
	return g_option_context_parse(context, argc, argv, &problem) ||
	       error_set_status(error, STATUS_USAGE, "%s", problem->message);
}

/*
 * Returns the words that are not options. Whether GLib keeps a "--" depends on what follows it, and
 * it may be CMD's own, so GLib sees only what comes before the first.
 */
static GPtrArray *arguments_parse(const struct command *command, char **argv, GError **error)
{
	int count = 1;

	while (argv[count] && !streq(argv[count], "--"))
		count++;

	char **rest = argv + count;
	g_autofree char **head = g_new0(char *, count + 1);
	memcpy(head, argv, count * sizeof(*argv));
	if (!options_parse(command, &count, &head, error))
		return NULL;
	if (*rest && !command->keeps_dashes && (count == 1 || !command->takes_command))
		rest++;

	GPtrArray *arguments = g_ptr_array_new();
	for (int i = 1; i < count; i++)
		g_ptr_array_add(arguments, head[i]);
	do
		g_ptr_array_add(arguments, *rest);
	while (*rest++);
	return arguments;
}

static int command_run(const struct command *command, char **argv)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) arguments = arguments_parse(command, argv, &error);
	int status = arguments ? command->run((char **)arguments->pdata, &error) : 0;

	if (!error)
		return status;

	int error_status = error->domain == ROCREG_ERROR ? error->code : STATUS_FAILED;
	if (error_status == STATUS_USAGE)
		say("%s; see rocreg %s --help", error->message, command->name);
	else
		say("%s", error->message);
	return status ? status : error_status;
}

int main(int argc, char **argv)
{
	const char *word = argc > 1 ? argv[1] : "";
	const struct command *command = command_find(word);

	/* Only the character set: numbers are read and written the same everywhere. */
	setlocale(LC_CTYPE, "");
	if (command)
		return launch_exit_status(command_run(command, argv + 1));

	if (streq(word, "help") && argc > 2 && command_find(argv[2]))
		return command_run(command_find(argv[2]),
				   (char *[]){ argv[2], (char[]){ "--help" }, NULL });
	if (streq(word, "--version")) {
		puts("rocreg " ROCPROFILER_REGISTER_VERSION_STRING);
		return 0;
	}
	if (streq(word, "--help") || streq(word, "-h") || streq(word, "help")) {
		usage_print(stdout);
		return 0;
	}
	if (argc > 1)
		say("there is no command \"%s\"; see rocreg --help", word);
	else
		usage_print(stderr);
	return STATUS_USAGE;
}
