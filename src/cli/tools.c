#include "cli/tools.h"

#include "base/finder.h"
#include "base/macro.h"
#include "base/tool-list.h"
#include "cli/parts.h"
#include "elf/elf-loader.h"

struct resolution {
	GPtrArray *paths;
	bool for_attach;
	GError *error;
};

static bool candidate_take(const char *candidate, enum finder_place place, void *data)
{
	char **path = data;

	if (place == FINDER_LOADER)
		*path = elf_loader_find(&(struct elf_search){ 0 }, NULL, candidate);
	else if (g_file_test(candidate, G_FILE_TEST_EXISTS))
		*path = g_strdup(candidate);
	return *path != NULL;
}

/* On a command line, a plain name is first of all a file in the working folder. */
static char *tool_find(const char *name)
{
	g_autofree char *path = strchr(name, '/') ? NULL : part_find(name, NULL);
	g_autofree char *here = g_get_current_dir();

	if (g_file_test(name, G_FILE_TEST_EXISTS)) {
		g_free(path);
		path = g_strdup(name);
	}
	if (!path && !finder_search(name, NULL, candidate_take, &path))
		return NULL;
	/* Links stay as they are: $ORIGIN in the tool's RUNPATH depends on them. */
	return g_path_is_absolute(path)
		       ? g_steal_pointer(&path)
		       : g_build_filename(here, starts_with(path, "./") ? path + 2 : path, NULL);
}

static bool tool_check(const char *path, bool for_attach, GError **error)
{
	g_autoptr(elf_file_t) file = elf_file_open(path, error);

	if (!file)
		return false;
	if (file->kind != ELF_KIND_LIBRARY)
		return error_set(error, "%s is not a shared library", path);
	if (!elf_file_is_native(file))
		return error_set(error, "%s is built for %s, not %s", path,
				 elf_file_architecture(file), elf_native_architecture());
	if (strchr(path, ':'))
		return error_set(error, "%s: a tool's path cannot hold a colon", path);
	return elf_file_exports(file, "rocprofiler_configure", NULL) ||
	       (for_attach && elf_file_exports(file, "rocprofiler_configure_attach", NULL)) ||
	       error_set(error,
			 "%s does not export rocprofiler_configure; rocreg doctor FILE tells why",
			 path);
}

static bool tool_add(const char *item, bool last_try, void *data)
{
	struct resolution *resolution = data;
	g_autofree char *path = resolution->error ? NULL : tool_find(item);

	if (!path && last_try && !resolution->error)
		return error_set(&resolution->error, "cannot find the tool %s", item);
	if (!path)
		return false;
	if (tool_check(path, resolution->for_attach, &resolution->error) &&
	    !g_ptr_array_find_with_equal_func(resolution->paths, path, g_str_equal, NULL))
		g_ptr_array_add(resolution->paths, g_steal_pointer(&path));
	return true;
}

char *tools_resolve(char **arguments, bool for_attach, GError **error)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	struct resolution resolution = { paths, for_attach, NULL };

	for (char **argument = arguments; *argument; argument++)
		tool_list_walk(span_of(*argument), tool_add, &resolution);
	if (!resolution.error && paths->len == 0)
		g_set_error(&resolution.error, ROCREG_ERROR, STATUS_USAGE, "-t names no tool");
	if (resolution.error) {
		g_propagate_error(error, resolution.error);
		return NULL;
	}
	g_ptr_array_add(paths, g_strdup(""));
	g_ptr_array_add(paths, NULL);
	return g_strjoinv(":", (char **)paths->pdata);
}
