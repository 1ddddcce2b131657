#include "cli/launch.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/parts.h"
#include "elf/elf-file.h"

/* The kernel would start such a file, and let it die of a signal that explains nothing. */
static bool program_check(const char *path, GError **error)
{
	g_autoptr(GError) problem = NULL;
	g_autoptr(elf_file_t) file = elf_file_open(path, &problem);

	return file || !g_error_matches(problem, ELF_FILE_ERROR, ELF_FILE_ERROR_DAMAGED) ||
	       error_set_status(error, STATUS_CANNOT_RUN, "%s", problem->message);
}

static bool program_find(struct launch *launch, GError **error)
{
	const char *name = launch->command[0];

	if (!name)
		return error_set_status(error, STATUS_USAGE, "no command to run");
	launch->program = g_find_program_in_path(name);
	if (launch->program)
		return program_check(launch->program, error);
	if (strchr(name, '/') && access(name, F_OK) == 0)
		return error_set_status(error, STATUS_CANNOT_RUN, "cannot run %s: it is %s", name,
					g_file_test(name, G_FILE_TEST_IS_DIR) ? "a folder"
									      : "not executable");
	if (!strchr(name, '/') && access(name, X_OK) == 0)
		return error_set_status(error, STATUS_NOT_FOUND,
					"%s: command not found; did you mean ./%s?", name, name);
	return error_set_status(error, STATUS_NOT_FOUND, "%s: command not found", name);
}

/* Adds to a list with colons. An empty item would stand for the working folder. */
static void launch_extend(struct launch *launch, const char *name, const char *item, bool first)
{
	const char *old = g_environ_getenv(launch->environment, name);
	g_autofree char *list = !old || !*old ? g_strdup(item)
				: first       ? g_strconcat(item, ":", old, NULL)
					      : g_strconcat(old, ":", item, NULL);

	launch_setenv(launch, name, list);
}

static bool preload(struct launch *launch, const char *path, bool first, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *file = g_path_get_basename(path);

	if (!strpbrk(path, " :")) {
		launch_extend(launch, "LD_PRELOAD", path, first);
		return true;
	}
	/* LD_PRELOAD cannot hold a space, but LD_LIBRARY_PATH can. */
	if (strpbrk(folder, ":;") || strpbrk(file, " :"))
		return error_set(error,
				 "the loader cannot preload %s: move it to a path without colons",
				 path);
	launch_extend(launch, "LD_LIBRARY_PATH", folder, true);
	launch_extend(launch, "LD_PRELOAD", file, first);
	return true;
}

bool launch_preload(struct launch *launch, const char *path, GError **error)
{
	return preload(launch, path, false, error);
}

bool launch_init_as_is(struct launch *launch, char **command, GError **error)
{
	*launch = (struct launch){ .command = command, .environment = g_get_environ() };
	return program_find(launch, error);
}

bool launch_init(struct launch *launch, char **command, GError **error)
{
	if (!launch_init_as_is(launch, command, error))
		return false;

	/* A program built with AddressSanitizer would refuse to start behind a preloaded library.
	 */
	launch_extend(launch, "ASAN_OPTIONS", "verify_asan_link_order=0", true);

	/* Loaded first, ours answers to the SONAME that runtimes ask for, and to the symbols. */
	g_autofree char *shim = part_find(PART_SHIM, error);
	return shim && preload(launch, shim, true, error);
}

void launch_clear(struct launch *launch)
{
	g_clear_pointer(&launch->program, g_free);
	g_clear_pointer(&launch->environment, g_strfreev);
}

void launch_setenv(struct launch *launch, const char *name, const char *value)
{
	launch->environment = value ? g_environ_setenv(launch->environment, name, value, TRUE)
				    : g_environ_unsetenv(launch->environment, name);
}

void launch_exec(const struct launch *launch, GError **error)
{
	execvpe(launch->program, launch->command, launch->environment);
	g_set_error(error, ROCREG_ERROR, STATUS_CANNOT_RUN, "cannot run %s: %s", launch->command[0],
		    g_strerror(errno));
}
