#include "causal/scope.h"

#include <stdlib.h>
#include <string.h>

#include "base/macro.h"
#include "elf/intern.h"

#define SCOPE_LISTS 7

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
	const char *binary_left_out = named ? NULL : scope_check_binary(scope, binary);

	if (binary_left_out)
		return binary_left_out;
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
	const char *binary_left_out = scope_check_binary(scope, binary);

	if (binary_left_out && !line_is_within(scope->functions, function_is_named, frames, index))
		return binary_left_out;
	if (any_matches(scope->excluded_functions, function_matches, frame->function))
		return "--exclude-function";
	if (scope->lines && !named)
		return "outside --line";
	if (!named && scope->functions &&
	    !line_is_within(scope->functions, function_matches, frames, index))
		return "outside --function";
	return source_check(scope, frame->file, named);
}
