#include "cli/command.h"

#include <stdio.h>

#include "report/progress.h"
#include "report/text.h"

void say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *line = text_printable(message);
	progress_clear();
	fprintf(stderr, "rocreg: %s\n", line);
}

char *option_join(char **items)
{
	return items ? g_strjoinv(",", items) : g_strdup("");
}
