/* rocreg attach, under the name, flags and variables of AMD's command, which rocprofv3 calls. */
#include <locale.h>

#include "base/macro.h"
#include "base/settings.h"
#include "cli/attached.h"
#include "cli/command.h"
#include "cli/option-values.h"

static char *pid, *tools, *fallback_tools, *milliseconds, *children, *library;

static const GOptionEntry options[] = {
	{ "pid", 'p', 0, G_OPTION_ARG_FILENAME, &pid, "Attach to this process (ROCPROF_ATTACH_PID)",
	  "PID" },
	{ "attach", 0, 0, G_OPTION_ARG_FILENAME, &pid, "The same as --pid", "PID" },
	{ "attach-tool-library", 't', 0, G_OPTION_ARG_FILENAME, &tools,
	  "Tools, separated by colons (ROCPROF_ATTACH_TOOL_LIBRARY)", "LIST" },
	{ "attach-duration-msec", 'd', 0, G_OPTION_ARG_FILENAME, &milliseconds,
	  "Detach after this time, not on Enter (ROCPROF_ATTACH_DURATION)", "MS" },
	{ "attach-children", 0, 0, G_OPTION_ARG_FILENAME, &children,
	  "Attach to descendants too; default: true (ROCPROF_ATTACH_CHILDREN)", "BOOL" },
	{ "attach-library", 0, 0, G_OPTION_ARG_FILENAME, &library,
	  "Has no effect: the attach code is built in (ROCPROF_ATTACH_LIBRARY)", "FILE" },
	{ "fallback-tool-library", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &fallback_tools,
	  NULL, NULL },
	{ 0 },
};

/* A flag beats its variable, and an empty variable is unset. */
static void default_to_variable(char **value, const char *name)
{
	struct span inherited = span_trim(span_of(g_getenv(name)));

	if (!*value && inherited.length)
		*value = g_strndup(inherited.text, inherited.length);
}

static bool plan_read(struct attached_plan *plan, GError **error)
{
	int with_children;

	default_to_variable(&pid, "ROCPROF_ATTACH_PID");
	default_to_variable(&tools, "ROCPROF_ATTACH_TOOL_LIBRARY");
	default_to_variable(&milliseconds, "ROCPROF_ATTACH_DURATION");
	default_to_variable(&children, "ROCPROF_ATTACH_CHILDREN");

	with_children = children ? settings_parse_flag(span_trim(span_of(children))) : 1;
	if (with_children < 0)
		return error_set(error, "--attach-children takes true or false, not \"%s\"",
				 children);
	if (!pid)
		return error_set(error, "name a process with -p PID or ROCPROF_ATTACH_PID");
	plan->with_descendants = with_children;
	plan->order.tools = tools ? tools : fallback_tools ? fallback_tools : ATTACH_DEFAULT_TOOL;

	/* AMD's takes 0 for an attach that ends at once. */
	if (milliseconds && streq(milliseconds, "0"))
		plan->seconds = G_MINDOUBLE;
	else if (milliseconds && !option_parse_time("-d", milliseconds, &plan->seconds, error))
		return false;
	else
		plan->seconds /= 1000;
	return option_parse_pid("-p", pid, &plan->pid, error);
}

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_auto(GStrv) variables = attach_inherited_variables();
	struct attached_plan plan = { .order.variables = variables };
	enum attached_result result = ATTACHED_NONE;
	g_autoptr(GError) error = NULL;

	setlocale(LC_CTYPE, "");
	g_option_context_set_summary(context, "Run a tool in a process that is running already");
	g_option_context_set_description(
		context,
		"The default tool is " ATTACH_DEFAULT_TOOL ", which is rocprofv3's.\n\nExamples:\n"
		"  rocprof-attach -p 1234 -t ./libmy-tool.so -d 2500\n"
		"  ROCPROF_ATTACH_PID=1234 rocprof-attach --attach-children false\n");
	g_option_context_add_main_entries(context, options, NULL);
	if (g_option_context_parse(context, &argc, &argv, &error) &&
	    (argc == 1 || error_set(&error, "\"%s\" is no option; see --help", argv[1])) &&
	    plan_read(&plan, &error))
		result = attached_run(&plan, &error);
	if (error)
		say("%s", error->message);
	return result == ATTACHED_NONE || result == ATTACHED_SOME;
}
