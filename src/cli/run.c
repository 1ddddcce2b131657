#include <stdlib.h>
#include <string.h>

#include "base/finder.h"
#include "base/macro.h"
#include "base/settings.h"
#include "cli/command.h"
#include "cli/launch.h"

static char **tools;

static const GOptionEntry options[] = {
	{ "tool", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &tools,
	  "Load this tool library; may be repeated", "TOOL" },
	{ 0 },
};

static int run(char **arguments, GError **error)
{
	struct launch launch;

	if (launch_init(&launch, arguments, error))
		launch_exec(&launch, error);
	launch_clear(&launch);
	return 0;
}

const struct command run_command = {
	.name = "run",
	.summary = "Run a program on this shim, with or without tools",
	.arguments = "-- CMD [ARG...]",
	.help = "Examples:\n"
		"  rocreg run -- ./program",
	.options = options + 1,
	.takes_command = true,
	.run = run,
};
