#include "cli/output-name.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/macro.h"
#include "base/rank.h"

static bool is_device_or_pipe(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

static bool escapes_check(const char *pattern, GError **error)
{
	for (const char *at = pattern; (at = strchr(at, '%')); at += 2) {
		if (!at[1] || !strchr("pr%", at[1]))
			return error_set_status(
				error, STATUS_USAGE,
				"%s: after %% comes p (PID), r (rank) or another %%", pattern);
	}
	return true;
}

static char *escapes_expand(const char *pattern, int pid, int rank, bool *distinct)
{
	GString *path = g_string_new(NULL);

	*distinct = false;
	for (const char *at = pattern; *at; at++) {
		if (at[0] == '%' && (at[1] == 'p' || at[1] == 'r')) {
			g_string_append_printf(path, "%d", *++at == 'p' ? pid : MAX(rank, 0));
			*distinct = true;
		} else {
			at += at[0] == '%' && at[1] == '%';
			g_string_append_c(path, *at);
		}
	}
	return g_string_free(path, FALSE);
}

static bool place_check(const char *pattern, GError **error)
{
	g_autofree char *folder_pattern = g_path_get_dirname(pattern);
	bool varies;
	g_autofree char *folder = escapes_expand(folder_pattern, 0, 0, &varies);

	if (g_file_test(pattern, G_FILE_TEST_IS_DIR))
		return error_set(error, "cannot write %s: it is a folder", pattern);
	return varies || access(folder, W_OK | X_OK) == 0 ||
	       error_set(error, "cannot write in %s: %s", folder, g_strerror(errno));
}

int output_name_check(const char *pattern, const char *const *endings, GError **error)
{
	const char *ending = strrchr(path_basename(pattern), '.');
	int format = 0;

	if (!escapes_check(pattern, error))
		return -1;
	while (endings[format] && !(ending && g_ascii_strcasecmp(ending, endings[format]) == 0))
		format++;
	if (is_device_or_pipe(pattern))
		return endings[format] ? format : 0;
	if (!endings[format]) {
		g_autofree char *list = g_strjoinv(" or ", (char **)endings);

		g_set_error(error, ROCREG_ERROR, STATUS_USAGE, "%s: the name must end in %s",
			    pattern, list);
		return -1;
	}
	return place_check(pattern, error) ? format : -1;
}

char *output_name_expand(const char *pattern, int pid, int rank)
{
	int own_rank = rank_from_environment();
	bool distinct;
	g_autofree char *path = escapes_expand(pattern, pid, rank < 0 ? own_rank : rank, &distinct);
	const char *ending = strrchr(path_basename(path), '.');

	if (distinct || own_rank < 0 || (own_rank == 0 && rank_count_from_environment() <= 1) ||
	    !ending || is_device_or_pipe(path))
		return g_steal_pointer(&path);
	return g_strdup_printf("%.*s.%d%s", (int)(ending - path), path, own_rank, ending);
}
