#include "cli/doctor/spelling.h"

#include <limits.h>

static bool same_letter(char a, char b)
{
	return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* How many letters must be added, dropped, changed or swapped. Case does not count. */
static int distance(const char *a, const char *b)
{
	const size_t a_length = strlen(a);
	const size_t b_length = strlen(b);
	int rows[3][NAME_MAX + 1];

	if (b_length > NAME_MAX)
		return INT_MAX;
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = (int)j;
	for (size_t i = 1; i <= a_length; i++) {
		const int *above = rows[(i - 1) % 3];
		int *row = rows[i % 3];

		row[0] = (int)i;
		for (size_t j = 1; j <= b_length; j++) {
			row[j] = MIN(above[j], row[j - 1]) + 1;
			row[j] = MIN(row[j], above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], rows[(i - 2) % 3][j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

/* ROCP, ROCPROF and ROCPROFILER are all in use, and easily mixed up. */
static const char *without_prefix(const char *name)
{
	const char *rest = strchr(name, '_');

	return rest && g_ascii_strncasecmp(name, "ROC", 3) == 0 ? rest + 1 : name;
}

static int variable_distance(const char *name, const char *right)
{
	const char *rest = without_prefix(name);
	const char *right_rest = without_prefix(right);

	if (rest == name)
		return distance(name, right);
	/* As in ROCP_TOOL_LIBS, or ROCPROFILER_REGISTER_TOOL_LIBRARIES. */
	if (streq(right_rest, "TOOL_LIBRARIES") && !streq(name, "ROCP_TOOL_LIB") &&
	    (strstr(name, "_TOOL_LIB") || strstr(name, "_TOOLS_LIB")) && !strstr(name, "ATTACH") &&
	    !strstr(name, "PATH") && !strstr(name, "DIR"))
		return 1;
	return MIN(distance(name, right), distance(rest, right_rest));
}

static const char *nearest_variable(const char *name)
{
	const char *best = NULL;
	int least = 4;

	for (int i = 0; i < SETTING_COUNT; i++) {
		int slips = variable_distance(name, setting_name(i));

		if (streq(name, setting_name(i)))
			return NULL;
		if (slips < least) {
			least = slips;
			best = setting_name(i);
		}
	}
	return best;
}

/* Each of a command's processes brings the same names. */
const char *spelling_of_variable(const char *name)
{
	static GHashTable *known;
	void *right;

	if (!known)
		known = g_hash_table_new(g_str_hash, g_str_equal);
	if (!g_hash_table_lookup_extended(known, name, NULL, &right))
		g_hash_table_insert(known, g_strdup(name), right = (void *)nearest_variable(name));
	return right;
}

static bool exists(const char *path)
{
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The existing FOLDER/ENTRY/REST whose ENTRY is nearest to `name`, or null. */
static const char *nearest_in(const char *folder, const char *name, const char *rest)
{
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	const char *best = NULL;
	int least = strlen(name) < 12 ? 3 : 4;

	for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
		const bool lacks_ending = starts_with(entry, name) && entry[strlen(name)] == '.';
		const int slips = lacks_ending ? 1 : distance(name, entry);
		g_autofree char *path = g_build_filename(folder, entry, rest, NULL);

		if (slips < least && exists(path)) {
			least = slips;
			best = phrase_take(g_canonicalize_filename(path, NULL));
		}
	}
	return best;
}

/* Mends the first part of the path that does not exist. */
static const char *nearest_path(const char *path)
{
	g_autofree char *folder = g_strdup(path);
	char *slash;

	while ((slash = strrchr(folder, '/'))) {
		const char *name = slash + 1;

		*slash = '\0';
		if (slash == folder || exists(folder))
			return nearest_in(*folder ? folder : "/", name,
					  path + (name - folder) + strlen(name));
	}
	return NULL;
}

static const char *nearest_library(const struct patient *patient, const char *name)
{
	struct span list = span_of(g_environ_getenv(patient->first_environment, "LD_LIBRARY_PATH"));
	const char *guess = nearest_in(patient->folder, name, "");
	struct span folder;

	while (!guess && span_next_item(&list, ":", &folder))
		guess = nearest_in(patient_path(patient, phrase_of_span(folder)), name, "");
	return guess;
}

const char *spelling_remedy(const struct patient *patient, const char *variable, const char *path)
{
	const bool is_bare = !strchr(path, '/');
	const char *guess = is_bare ? nearest_library(patient, path)
				    : nearest_path(patient_path(patient, path));

	if (path[0] == '~')
		return phrase("Write $HOME for ~ in %s: only a shell expands it.", variable);
	if (guess && !patient->has_foreign_root)
		return phrase("Write %s in %s, if that is the file you mean.", guess, variable);
	if (is_bare || path[0] == '/')
		return phrase("Give the file's full path in %s.", variable);
	return phrase("Give the file's full path in %s: this one is looked for in %s.", variable,
		      patient->folder);
}
