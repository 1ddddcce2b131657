#include "sample/stacks.h"

#include <stdio.h>

const char *sample(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *given = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	const char *line = text(SAMPLE "-o stacks.folded %s", given);
	g_free(given);
	must_run("%s", line);
	return read_file("stacks.folded");
}

long count(const char *folded, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
	g_auto(GStrv) lines = g_strsplit(folded, "\n", -1);
	long sum = 0;

	assert_non_null(regex);
	for (char **line = lines; *line && **line; line++) {
		char *space = strrchr(*line, ' ');
		guint64 samples;

		assert_true(space &&
			    g_ascii_string_to_unsigned(space + 1, 10, 1, G_MAXINT, &samples, NULL));
		memcpy(space, ";", 2);
		sum += g_regex_match(regex, *line, 0, NULL) ? (long)samples : 0;
	}
	return sum;
}

double share(const char *folded, const char *pattern, const char *other)
{
	long part = count(folded, pattern);

	return 100.0 * (double)part / (double)MAX(1, part + count(folded, other));
}

void check_stacks(const char *folded, const char *part, const char *whole, const char *file,
		  int line)
{
	long some = count(folded, part);

	if (some > 0 && count(folded, text("^(?=.*(%s))(?=.*(%s))", part, whole)) == some)
		return;
	fprintf(stderr, "%.8000s\nthe %ld samples in /%s/ are not all in /%s/\n", folded, some,
		part, whole);
	_fail(file, line);
}
