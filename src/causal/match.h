/* Whether an item that the user has typed stands for a function, a file or a line. */
#pragma once

#include <stdbool.h>

/* Splits the items of a repeatable option at commas and trims them, in place. It may become null.
 */
void list_tidy(char ***list);

bool is_glob(const char *item);

/* "void ns::f<int>(int)" also answers to "ns::f<int>", "ns::f" and "f". */
bool function_matches(const char *item, const char *name);

/* The same, but not by a glob. */
bool function_is_named(const char *item, const char *name);

/* An item may stand for any run of whole parts of the path: "solve.c", "src", "src/lib*". */
bool path_matches(const char *item, const char *path);

/* `name` is FILE:LINE. */
static inline bool line_matches(const char *item, const char *name)
{
	return path_matches(item, name);
}

/* A null list, or null text, has no match. */
bool any_matches(char **list, bool (*matches)(const char *item, const char *text),
		 const char *text);
bool list_matches_text(char **list, const char *text);
