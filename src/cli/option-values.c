#include "cli/option-values.h"

#include <string.h>

#define TIME_LIMIT 1e9

bool option_parse_count(const char *option, const char *text, guint32 low, guint32 high,
			guint32 *count, GError **error)
{
	g_autofree char *bare = text ? g_strstrip(g_strdup(text)) : NULL;
	guint64 number = *count;

	if (bare && !g_ascii_string_to_unsigned(bare, 10, low, high, &number, NULL))
		return error_set_status(error, STATUS_USAGE,
					"%s takes a whole number from %u to %u, not \"%s\"", option,
					low, high, text);
	*count = (guint32)number;
	return true;
}

bool option_parse_pid(const char *option, const char *text, int *pid, GError **error)
{
	g_autofree char *bare = g_strstrip(g_strdup(text));
	guint64 number;

	if (!g_ascii_string_to_unsigned(bare, 10, 1, G_MAXINT, &number, NULL))
		return error_set_status(error, STATUS_USAGE, "%s takes one PID, not \"%s\"", option,
					text);
	*pid = (int)number;
	return true;
}

bool option_parse_time(const char *option, const char *text, double *time, GError **error)
{
	g_autofree char *bare = g_strstrip(g_strdup(text));
	const char *comma = strchr(bare, ',');
	char *end;

	if (comma && bare[0] != '0' && strlen(comma + 1) == 3)
		return error_set_status(error, STATUS_USAGE,
					"%s %s can be read in two ways; write it without a comma",
					option, text);
	*time = g_ascii_strtod(g_strdelimit(bare, ",", '.'), &end);
	if (*end || !(*time > 0 && *time <= TIME_LIMIT))
		return error_set_status(error, STATUS_USAGE,
					"%s takes a plain number above zero, not \"%s\"", option,
					text);
	return true;
}
