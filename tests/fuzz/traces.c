#include "fuzz/traces.h"

#include <stdlib.h>
#include <unistd.h>

#include "report/trace-merge.h"

/* Returns the summary, or null. */
static char *merge(const char *const *inputs, const char *output)
{
	g_autoptr(trace_summary_t) summary = trace_summary_new();
	GError *error = NULL;
	char *text = NULL;
	size_t size;

	if (!check_outcome(trace_merge((char **)inputs, output, summary, &error), &error)) {
		check(access(output, F_OK) != 0);
		return NULL;
	}

	FILE *file = open_memstream(&text, &size);
	trace_summary_print(summary, G_MAXUINT, file);
	fclose(file);
	return text;
}

bool traces_merge_soundly(const char *const *inputs)
{
	unlink("once.json");

	g_autofree char *summary = merge(inputs, "once.json");
	if (!summary)
		return false;

	g_autofree char *again = merge((const char *[]){ "once.json", NULL }, "twice.json");
	check(again && g_utf8_validate(summary, -1, NULL) && !strchr(summary, '\033'));

	g_autoptr(GString) once = file_take("once.json"), twice = file_take("twice.json");
	check(is_json(once->str, once->len) && g_utf8_validate(once->str, (gssize)once->len, NULL));
	check(g_string_equal(once, twice));
	return true;
}
