#include <string.h>

#include "cli/attached.h"
#include "cli/command.h"
#include "cli/option-values.h"
#include "cli/tools.h"
#include "report/progress.h"

static char *pid, *duration;
static char **tools, **settings;
static gboolean children;

static const GOptionEntry options[] = {
	{ "pid", 'p', 0, G_OPTION_ARG_FILENAME, &pid, "Attach to this process", "PID" },
	{ "tool", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &tools,
	  "Load this tool library; may be repeated", "TOOL" },
	{ "duration", 'd', 0, G_OPTION_ARG_FILENAME, &duration,
	  "Detach after this time (default: on Enter or Ctrl-C)", "SECONDS" },
	{ "children", 0, 0, G_OPTION_ARG_NONE, &children,
	  "Also attach to its descendants, and skip those without the shim", NULL },
	{ "env", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &settings,
	  "Set a variable there until the detach; may be repeated", "NAME=VALUE" },
	{ 0 },
};

/* An absolute path may exist only in the target's mount namespace, and is checked there. */
static char *tools_choose(GError **error)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (char **tool = tools; *tool; tool++) {
		bool is_foreign = g_path_is_absolute(*tool) && !strpbrk(*tool, ":,") &&
				  !g_file_test(*tool, G_FILE_TEST_EXISTS);
		g_autofree char *paths =
			is_foreign ? g_strconcat(*tool, ":", NULL)
				   : tools_resolve((char *[]){ *tool, NULL }, true, error);

		if (!paths)
			return NULL;
		g_string_append(list, paths);
	}
	return g_string_free(g_steal_pointer(&list), FALSE);
}

static char **variables_choose(GError **error)
{
	g_auto(GStrv) variables = attach_inherited_variables();

	for (char **setting = settings; setting && *setting; setting++) {
		g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);

		if (!parts[0] || !parts[0][0] || !parts[1]) {
			g_set_error(error, ROCREG_ERROR, STATUS_USAGE,
				    "-e takes NAME=VALUE, not \"%s\"", *setting);
			return NULL;
		}
		variables = g_environ_setenv(variables, parts[0], parts[1], TRUE);
	}
	return g_steal_pointer(&variables);
}

static void show_progress(void *started)
{
	progress_show("rocreg: attached, %.0f s",
		      (double)(g_get_monotonic_time() - *(const gint64 *)started) / G_USEC_PER_SEC);
}

static int attach(char **arguments, GError **error)
{
	gint64 started = g_get_monotonic_time();
	struct attached_plan plan = { .with_descendants = children,
				      .tick = show_progress,
				      .data = &started };
	g_auto(GStrv) variables = NULL;
	g_autofree char *list = NULL;

	if (!pid || !tools || *arguments)
		return error_set_status(error, STATUS_USAGE, "attach takes -p PID and -t TOOL");
	if (!option_parse_pid("-p", pid, &plan.pid, error) ||
	    (duration && !option_parse_time("-d", duration, &plan.seconds, error)) ||
	    !(variables = variables_choose(error)) || !(list = tools_choose(error)))
		return 0;

	plan.order = (struct attach_order){ .tools = list, .variables = variables };
	return attached_run(&plan, error) == ATTACHED_ALL ? 0 : STATUS_FAILED;
}

const struct command attach_command = {
	.name = "attach",
	.summary = "Run a tool in a process that is running already",
	.arguments = "-p PID -t TOOL",
	.help = "The process gets our variables that start with ROCP too. It needs only to have loaded\n"
		"the shim. One that started with ROCP_TOOL_ATTACH=1 needs no ptrace rights either.\n\n"
		"Examples:\n"
		"  rocreg attach -p 1234 -t ./libmy-tool.so\n"
		"  rocreg attach -p 1234 -t ./libmy-tool.so -d 2.5 -e MY_TOOL_OUTPUT=/tmp/out\n"
		"  rocreg attach -p $(pgrep -o mpirun) --children -t ./libmy-tool.so\n",
	.options = options,
	.run = attach,
};
