/* One word, as the value of each option. What is understood means the same when written plainly. */
#include "causal/plan.h"
#include "causal/scope.h"
#include "cli/option-values.h"
#include "cli/output-name.h"
#include "fuzz/fuzz.h"

void fuzz_seeds(void)
{
	seed_add_literal("10, 25%;40-80:20,");
	seed_add_literal(" 0,25\r");
	seed_add_literal("1234");
	seed_add_literal("rank-%r.%p%%.JSON");
	seed_add_literal("f(int, map<a, b>):3, _Z1gv:4,./src/*.c:12");
}

static bool try_speedups(const char *text)
{
	GError *error = NULL;
	g_autoptr(GArray) speedups = speedups_parse(text, &error);
	g_autoptr(GString) plain = g_string_new("0");

	if (!check_outcome(speedups != NULL, &error) || !speedups)
		return false;
	for (guint i = 0, last = 0; i < speedups->len; i++) {
		check(g_array_index(speedups, guint, i) > last);
		last = g_array_index(speedups, guint, i);
		check(last <= 100);
		g_string_append_printf(plain, ",%u", last);
	}

	g_autoptr(GArray) again = speedups_parse(plain->str, NULL);
	check(again && again->len == speedups->len);
	return true;
}

static bool try_time(const char *text)
{
	g_autofree char *with_point = g_strdelimit(g_strdup(text), ",", '.');
	GError *error = NULL;
	double time, again;

	if (!check_outcome(option_parse_time("-d", text, &time, &error), &error))
		return false;
	check(time > 0 && time * 1e9 < (double)INT64_MAX);
	check(option_parse_time("-d", with_point, &again, NULL) && again == time);
	return true;
}

static bool try_pid(const char *text)
{
	GError *error = NULL;
	guint32 count = 0;
	int pid;

	if (!check_outcome(option_parse_pid("-p", text, &pid, &error), &error))
		return false;
	check(pid > 0 && pid == g_ascii_strtod(text, NULL));
	check(option_parse_count("-n", text, 1, G_MAXINT, &count, NULL) && count == (guint32)pid);
	return true;
}

static bool try_output_name(const char *text)
{
	static const char *const endings[] = { ".json", NULL };
	GError *error = NULL;

	if (strchr(text, '/') ||
	    !check_outcome(output_name_check(text, endings, &error) == 0, &error))
		return false;

	g_autofree char *path = output_name_expand(text, 12345, 678);
	check(g_ascii_strcasecmp(strrchr(path, '.'), ".json") == 0);
	return true;
}

static char **list_of(const char *text)
{
	return g_strdupv((char *[]){ (char *)text, NULL });
}

static bool try_scope(const char *text)
{
	struct scope scope = { .functions = list_of(text), .lines = list_of(text) };
	GError *error = NULL;
	bool accepted = check_outcome(scope_prepare(&scope, &error), &error);

	for (char **item = scope.functions; item && *item; item++) {
		check(**item && function_matches(*item, *item));
		function_matches("g", *item);
	}
	for (char **item = scope.lines; item && *item; item++) {
		check(**item && !g_ascii_isspace(**item) && strstr(text, *item));
		line_matches(*item, "/src/solve.c:12");
	}
	scope_clear(&scope);
	return accepted;
}

bool fuzz_one(const char *bytes, size_t size)
{
	g_autofree char *text = g_strndup(bytes, size);
	const bool accepted[] = { try_speedups(text), try_time(text), try_pid(text),
				  try_output_name(text), try_scope(text) };

	return memchr(accepted, true, sizeof(accepted)) != NULL;
}
