#include "fuzz/fuzz.h"

#include <fcntl.h>
#include <unistd.h>

#define JSON_GRAMMAR                                                                         \
	"\\A(?&value)\\z(?(DEFINE)"                                                          \
	"(?<space>[ \\t\\r\\n]*+)"                                                           \
	"(?<string>\"(?:[^\"\\\\\\x00-\\x1f]++|\\\\[\"\\\\/bfnrt]|\\\\u[0-9a-fA-F]{4})*+\")" \
	"(?<number>-?+(?:0|[1-9][0-9]*+)(?:\\.[0-9]++)?+(?:[eE][+-]?+[0-9]++)?+)"            \
	"(?<member>(?&space)(?&string)(?&space):(?&value))"                                  \
	"(?<object>\\{(?:(?&member)(?:,(?&member))*+|(?&space))\\})"                         \
	"(?<array>\\[(?:(?&value)(?:,(?&value))*+|(?&space))\\])"                            \
	"(?<value>(?&space)(?>(?&string)|(?&number)|(?&object)|(?&array)|true|false|null)(?&space)))"

bool is_json(const char *bytes, size_t size)
{
	static GRegex *grammar;

	if (!grammar)
		grammar = g_regex_new(JSON_GRAMMAR, G_REGEX_RAW, 0, NULL);
	return size > 0 && g_regex_match_full(grammar, bytes, (gssize)size, 0, 0, NULL, NULL);
}

bool check_outcome(bool succeeded, GError **error)
{
	check(succeeded ? !*error : *error && (*error)->message[0]);
	g_clear_error(error);
	return succeeded;
}

char *bytes_copy(const void *bytes, size_t size)
{
	return memcpy(g_malloc(MAX(size, 1)), bytes, size);
}

GString *file_take(const char *path)
{
	g_autofree char *bytes = NULL;
	gsize size;

	check(g_file_get_contents(path, &bytes, &size, NULL) && unlink(path) == 0);
	return g_string_new_len(bytes, (gssize)size);
}

void file_write_at(const char *path, size_t offset, const void *bytes, size_t size)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	check(fd >= 0 && pwrite(fd, bytes, size, (off_t)offset) == (ssize_t)size);
	close(fd);
}

void check_refused(const void *bytes, size_t size)
{
	char *exact = bytes_copy(bytes, size);
	bool accepted = fuzz_one(exact, size);

	g_free(exact);
	check(!accepted);
}
