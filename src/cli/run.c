#include "base/settings.h"
#include "cli/command.h"
#include "cli/launch.h"
#include "cli/tools.h"

static char **tools;

static const GOptionEntry options[] = {
	{ "tool", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &tools,
	  "Load this tool library; may be repeated", "TOOL" },
	{ 0 },
};

/* The command line beats whatever was inherited. */
static bool tools_select(struct launch *launch, GError **error)
{
	g_autofree char *list = tools_resolve(tools, false, error);

	if (!list)
		return false;
	launch_setenv(launch, setting_name(SETTING_TOOL_LIBRARIES), list);
	launch_setenv(launch, setting_name(SETTING_ENABLED), NULL);
	launch_setenv(launch, setting_name(SETTING_FORCE_LOAD), NULL);
	return true;
}

static int run(char **arguments, GError **error)
{
	struct launch launch;

	if (launch_init(&launch, arguments, error) && (!tools || tools_select(&launch, error)))
		launch_exec(&launch, error);
	launch_clear(&launch);
	return 0;
}

const struct command run_command = {
	.name = "run",
	.summary = "Run a program on this shim, with or without tools",
	.arguments = "-- CMD [ARG...]",
	.help = "CMD uses this shim also where it would load AMD's. A TOOL is a path, or a name to\n"
		"look for here, beside the shim, where the loader looks, and under ROCM_PATH.\n\n"
		"Examples:\n"
		"  rocreg run -- ./program\n"
		"  rocreg run -t ./libmy-tool.so -t libother-tool.so -- python3 train.py\n",
	.options = options,
	.takes_command = true,
	.run = run,
};
