#include "causal/scope.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/macro.h"
#include "elf/intern.h"

#define SCOPE_LISTS 7

static bool is_glob(const char *item)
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
	for (char **item = list; item && *item; item++) {
		if (glob_matches(*item, text))
			return true;
	}
	return false;
}

static void names_demangle(char **list)
{
	for (char **item = list; item && *item; item++) {
		g_autofree char *given = *item;

		*item = g_strdup(debuginfo_symbol_name(given));
	}
}

/* A process knows its files by their real names. */
static void links_follow(char **list)
{
	for (char **item = list; item && *item; item++) {
		char *real = strchr(*item, '/') ? realpath(*item, NULL) : NULL;

		if (real) {
			g_free(*item);
			*item = real;
		}
	}
}

static char ***scope_list(struct scope *scope, size_t index)
{
	char ***lists[SCOPE_LISTS] = { &scope->functions,
				       &scope->sources,
				       &scope->binaries,
				       &scope->excluded_functions,
				       &scope->excluded_sources,
				       &scope->excluded_binaries,
				       &scope->lines };

	return lists[index];
}

bool scope_prepare(struct scope *scope, GError **error)
{
	for (size_t i = 0; i < SCOPE_LISTS; i++)
		list_tidy(scope_list(scope, i));
	links_follow(scope->binaries);
	links_follow(scope->excluded_binaries);
	names_demangle(scope->functions);
	names_demangle(scope->excluded_functions);
	for (char **item = scope->lines; item && *item; item++) {
		const char *colon = strrchr(*item, ':');

		if (!colon || colon == *item ||
		    !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXINT, NULL, NULL))
			return error_set_status(
				error, STATUS_USAGE,
				"--line takes FILE:LINE, as in solve.c:42, not \"%s\"", *item);
	}
	return true;
}

void scope_clear(struct scope *scope)
{
	for (size_t i = 0; i < SCOPE_LISTS; i++)
		g_strfreev(g_steal_pointer(scope_list(scope, i)));
}

bool scope_wants_functions(const struct scope *scope)
{
	return !scope->by_line && (scope->functions || !scope->lines);
}

bool scope_wants_lines(const struct scope *scope)
{
	return scope->by_line || scope->lines;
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

/* "void ns::f<int>(int)" also answers to "ns::f<int>", "ns::f" and "f". */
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

/* An item may stand for any run of whole parts of the path: "solve.c", "src", "src/lib*". */
static bool path_matches(const char *item, const char *path)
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
		if (fnmatch(glob, at, FNM_LEADING_DIR) == 0 || streq(glob, at))
			return true;
		/* A library answers to its name without the end of its version. */
		if (strstr(glob, ".so") && starts_with(at, glob) && at[length] == '.')
			return true;
	}
	return false;
}

bool line_matches(const char *item, const char *name)
{
	return path_matches(item, name);
}

static bool any_matches(char **list, bool (*matches)(const char *, const char *), const char *text)
{
	for (char **item = list; item && *item; item++) {
		if (text && matches(*item, text))
			return true;
	}
	return false;
}

static bool function_is_named(const char *item, const char *name)
{
	return !is_glob(item) && function_matches(item, name);
}

bool scope_names(const struct scope *scope, const char *name)
{
	return (!scope->by_line && any_matches(scope->functions, function_is_named, name)) ||
	       any_matches(scope->lines, line_matches, name);
}

static bool is_system_path(const char *path)
{
	return (starts_with(path, "/usr/") && !starts_with(path, "/usr/local/") &&
		!starts_with(path, "/usr/src/")) ||
	       starts_with(path, "/lib/") || starts_with(path, "/lib64/") ||
	       starts_with(path, "/bin/") || starts_with(path, "/sbin/") ||
	       starts_with(path, "/opt/rocm");
}

static const char *binary_check_always(const struct scope *scope, const char *path)
{
	if (*path != '/')
		return "it is no file";
	if (starts_with(path_basename(path), "librocreg-agent.") ||
	    starts_with(path_basename(path), "librocprofiler-register."))
		return "part of rocreg";
	if (any_matches(scope->excluded_binaries, path_matches, path))
		return "--exclude-binary";
	if (scope->binaries && !any_matches(scope->binaries, path_matches, path))
		return "outside --binary";
	return NULL;
}

const char *scope_check_binary(const struct scope *scope, const char *path)
{
	const char *reason = binary_check_always(scope, path);

	if (!reason && !scope->binaries && is_system_path(path))
		return "part of the system; --binary lets it in";
	return reason;
}

bool scope_enters_binary(const struct scope *scope, const char *path)
{
	/* A function that is given by name is looked for in the system's binaries too. */
	for (char **item = scope->functions; item && *item; item++) {
		if (!is_glob(*item))
			return !binary_check_always(scope, path);
	}
	return !scope_check_binary(scope, path);
}

static const char *source_check(const struct scope *scope, const char *file, bool named)
{
	if (any_matches(scope->excluded_sources, path_matches, file))
		return "--exclude-source";
	if (scope->sources && !any_matches(scope->sources, path_matches, file))
		return file ? "outside --source" : "no debug information, which --source needs";
	if (!scope->sources && !named && file && is_system_path(file))
		return "from a system header; --source lets it in";
	return NULL;
}

const char *scope_check_call(const struct scope *scope, const char *name)
{
	if (!scope_wants_functions(scope))
		return "only lines are wanted";
	if (any_matches(scope->excluded_functions, function_matches, name))
		return "--exclude-function";
	if (scope->functions)
		return any_matches(scope->functions, function_matches, name) ? NULL
									     : "outside --function";
	return scope->sources || scope->binaries ? "outside --source and --binary" : NULL;
}

const char *scope_check_function(const struct scope *scope, const char *binary,
				 const GArray *frames, guint index)
{
	const struct source_frame *frame = &g_array_index(frames, struct source_frame, index);
	bool named = any_matches(scope->functions, function_is_named, frame->function);

	if (!named && scope_check_binary(scope, binary))
		return scope_check_binary(scope, binary);
	if (any_matches(scope->excluded_functions, function_matches, frame->function))
		return "--exclude-function";
	if (scope->functions && !any_matches(scope->functions, function_matches, frame->function))
		return "outside --function";
	if (!named && (streq(frame->function, "main") || streq(frame->function, "_start")))
		return "it spans the whole run; --function lets it in";
	return source_check(scope, frame->file, named);
}

const char *frame_line_name(const struct source_frame *frame)
{
	if (!frame->file || frame->line <= 0)
		return NULL;

	g_autofree char *name = g_strdup_printf("%s:%d", frame->file, frame->line);
	return intern(name);
}

/* A line is also in each function that its own has been inlined into. */
static bool line_is_within(char **functions, bool (*matches)(const char *, const char *),
			   const GArray *frames, guint index)
{
	for (guint i = index; i < frames->len; i++) {
		if (any_matches(functions, matches,
				g_array_index(frames, struct source_frame, i).function))
			return true;
	}
	return false;
}

const char *scope_check_line(const struct scope *scope, const char *binary, const GArray *frames,
			     guint index)
{
	const struct source_frame *frame = &g_array_index(frames, struct source_frame, index);
	bool named = any_matches(scope->lines, line_matches, frame_line_name(frame));

	if (scope_check_binary(scope, binary) &&
	    !line_is_within(scope->functions, function_is_named, frames, index))
		return scope_check_binary(scope, binary);
	if (any_matches(scope->excluded_functions, function_matches, frame->function))
		return "--exclude-function";
	if (scope->lines && !named)
		return "outside --line";
	if (!named && scope->functions &&
	    !line_is_within(scope->functions, function_matches, frames, index))
		return "outside --function";
	return source_check(scope, frame->file, named);
}
