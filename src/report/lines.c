#include "report/lines.h"

#include <string.h>

const char *lines_start(const char *bytes, size_t size)
{
	static const char mark[] = "\xef\xbb\xbf";

	return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0 ? bytes + strlen(mark)
									      : bytes;
}

static bool line_take(const char *start, const char *end, lines_take_fn *take, void *data,
		      GError **error)
{
	/* Files that have been joined have a mark each. */
	start = lines_start(start, end - start);

	g_autofree char *line = g_strndup(start, end - start);
	if (memchr(start, '\0', end - start))
		return error_set(error,
				 "it holds a NUL byte, so the file is damaged or is no text");
	return !*g_strstrip(line) || take(line, data, error);
}

bool lines_read(const char *bytes, size_t size, lines_take_fn *take, void *data, GError **error)
{
	for (size_t at = 0, number = 1; at < size; number++) {
		size_t end = at;

		while (end < size && bytes[end] != '\n' && bytes[end] != '\r')
			end++;
		if (!line_take(bytes + at, bytes + end, take, data, error)) {
			g_prefix_error(error, "line %zu: ", number);
			return false;
		}
		at = end + (end + 1 < size && bytes[end] == '\r' && bytes[end + 1] == '\n' ? 2 : 1);
	}
	return true;
}
