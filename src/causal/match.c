#include "causal/match.h"

#include <fnmatch.h>
#include <glib.h>

#include "base/macro.h"

bool is_glob(const char *item)
{
	/* "f(char*)" and "operator[]" are names. */
	return strpbrk(item, "*?[") && !strchr(item, '(') && !strstr(item, "operator");
}

static bool glob_matches(const char *item, const char *text)
{
	return streq(item, text) || (is_glob(item) && fnmatch(item, text, 0) == 0);
}

static void list_add_item(GPtrArray *items, const char *start, const char *end)
{
	g_autofree char *item = g_strndup(start, end - start);

	if (*g_strstrip(item))
		g_ptr_array_add(items, g_steal_pointer(&item));
}

void list_tidy(char ***list)
{
	GPtrArray *items = g_ptr_array_new();

	for (char **text = *list; text && *text; text++) {
		const char *start = *text, *at = start;

		/* The commas in f(int, int) and map<a, b> separate nothing. */
		for (int depth = 0; *at; at++) {
			depth += (*at == '(' || *at == '<') - (depth > 0 && strchr(")>", *at));
			if (strchr(",;", *at) && depth == 0) {
				list_add_item(items, start, at);
				start = at + 1;
			}
		}
		list_add_item(items, start, at);
	}
	g_strfreev(*list);
	if (items->len > 0)
		g_ptr_array_add(items, NULL);
	*list = (char **)g_ptr_array_free(items, items->len == 0);
}

bool list_matches_text(char **list, const char *text)
{
	return any_matches(list, glob_matches, text);
}

/* Cuts a closing group, such as the parameters, off a name. */
static void name_cut_group(char *name, char opening, char closing)
{
	char *at = strrchr(name, closing);

	if (!at || (closing == '>' && at[1]))
		return;
	for (int depth = 0; at > name; at--) {
		depth += (*at == closing) - (*at == opening);
		if (depth == 0) {
			*at = '\0';
			return;
		}
	}
}

bool function_matches(const char *item, const char *name)
{
	g_autofree char *plain = g_strdup(name);

	if (glob_matches(item, name))
		return true;
	for (const char *group = "()<>"; *group; group += 2) {
		int depth = 0;

		name_cut_group(plain, group[0], group[1]);
		for (const char *at = plain; *at; at++) {
			bool starts_name = at == plain || (depth == 0 && strchr(" :", at[-1]));

			if (starts_name && glob_matches(item, at))
				return true;
			depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
		}
	}
	return false;
}

/* A library answers to its name without the end of its version. */
static bool library_matches(const char *item, const char *path)
{
	const char *ending = strstr(item, ".so");

	if (!ending || strncmp(path, item, ending - item) != 0)
		return false;
	/* Before glibc 2.34, libm.so.6 is a link to libm-2.28.so or the like. */
	return (starts_with(path, item) && path[strlen(item)] == '.') ||
	       fnmatch("-2.[0-9][0-9].so", path + (ending - item), 0) == 0;
}

bool path_matches(const char *item, const char *path)
{
	g_autofree char *resolved = *item == '.' ? g_canonicalize_filename(item, NULL) : NULL;
	g_autofree char *glob = g_strdup(resolved && strchr(item, '/') ? resolved : item);
	g_autofree char *whole =
		*path == '/' ? g_canonicalize_filename(path, NULL) : g_strdup(path);
	size_t length = strlen(glob);

	if (length > 1 && glob[length - 1] == '/')
		glob[--length] = '\0';
	for (const char *at = whole; *at; at++) {
		if (at > whole && at[-1] != '/')
			continue;
		if (fnmatch(glob, at, FNM_LEADING_DIR) == 0 || streq(glob, at) ||
		    library_matches(glob, at))
			return true;
	}
	return false;
}

bool any_matches(char **list, bool (*matches)(const char *, const char *), const char *text)
{
	for (char **item = list; item && *item; item++) {
		if (text && matches(*item, text))
			return true;
	}
	return false;
}

bool function_is_named(const char *item, const char *name)
{
	return !is_glob(item) && function_matches(item, name);
}
