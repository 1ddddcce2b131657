#include "base/maps.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/macro.h"
#include "base/pool.h"

/* That of "self" is empty once the first thread has ended. */
#define OWN_MAPS "/proc/thread-self/maps"

/* The kernel formats as much as is asked for, so a search starts with small reads. */
enum {
	FIRST_READ = 512,
	BUFFER_SIZE = 2 * PATH_MAX
};

/* Reads a number and the character that must follow it. Null passes through. */
static char *parse_number(char *at, unsigned int base, char follower, uint64_t *number)
{
	const char *start = at;

	*number = 0;
	for (; at; at++) {
		unsigned int digit = *at >= 'a' ? *at - 'a' + 10U : *at - (unsigned int)'0';

		if (digit >= base || (*at > '9' && *at < 'a'))
			break;
		if (__builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, digit, number))
			return NULL;
	}
	if (at == start || (*at && *at != follower))
		return NULL;
	return *at ? at + 1 : at;
}

/* The kernel marks a file that has lost its name. Returns whether `path` had the mark. */
static bool strip_deleted(char *path, size_t length)
{
	static const char mark[] = " (deleted)";

	if (length <= strlen(mark) || !streq(path + length - strlen(mark), mark))
		return false;
	path[length - strlen(mark)] = '\0';
	return true;
}

static void parse_path(char *path, struct mapping *mapping)
{
	static const char newline[] = "\\012";
	char *end = path;

	for (const char *at = path; *at; at++) {
		if (*at == '\\' && starts_with(at, newline)) {
			*end++ = '\n';
			at += strlen(newline) - 1;
		} else {
			*end++ = *at;
		}
	}
	*end = '\0';
	mapping->path = path;
	mapping->deleted = strip_deleted(path, end - path);
}

bool maps_parse_line(char *line, struct mapping *mapping)
{
	uint64_t start;
	uint64_t end;
	uint64_t major;
	uint64_t minor;
	char *at = parse_number(parse_number(line, 16, '-', &start), 16, ' ', &end);

	if (!at || !at[0] || !at[1] || !at[2] || !at[3] || at[4] != ' ' || start > end)
		return false;
	mapping->start = start;
	mapping->end = end;
	mapping->readable = at[0] == 'r';
	mapping->writable = at[1] == 'w';
	mapping->executable = at[2] == 'x';

	at = parse_number(at + 5, 16, ' ', &mapping->offset);
	at = parse_number(parse_number(at, 16, ':', &major), 16, ' ', &minor);
	at = parse_number(at, 10, ' ', &mapping->inode);
	if (!at)
		return false;
	mapping->device = makedev((unsigned int)major, (unsigned int)minor);
	while (*at == ' ')
		at++;
	parse_path(at, mapping);
	return true;
}

static NOINLINE int visit_lines(int fd, bool (*visit)(const struct mapping *, void *), void *data)
{
	char buffer[BUFFER_SIZE];
	size_t step = FIRST_READ;
	size_t kept = 0;

	for (;;) {
		size_t room = sizeof(buffer) - kept;
		ssize_t got = read(fd, buffer + kept, step < room ? step : room);
		char *line = buffer;
		char *newline;

		if (got < 0 && errno == EINTR)
			continue;
		if (got <= 0)
			return got < 0 ? -errno : 0;
		kept += got;
		step += step < sizeof(buffer) ? step / 2 : 0;

		for (; (newline = memchr(line, '\n', buffer + kept - line)); line = newline + 1) {
			struct mapping mapping;

			*newline = '\0';
			if (maps_parse_line(line, &mapping) && visit(&mapping, data))
				return 1;
		}
		/* A line that fills the buffer names no file that could be opened: skip it. */
		kept = (buffer + kept - line) % sizeof(buffer);
		memmove(buffer, line, kept);
	}
}

int maps_walk(pid_t pid, bool (*visit)(const struct mapping *mapping, void *data), void *data)
{
	char path[32] = OWN_MAPS;
	int result;
	int fd;

	if (pid)
		snprintf(path, sizeof(path), "/proc/%d/maps", (int)pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	result = visit_lines(fd, visit, data);
	close(fd);
	return result;
}

struct path_search {
	uintptr_t address;
	char *path;
};

static bool copy_if_holder(const struct mapping *mapping, void *data)
{
	struct path_search *search = data;

	if (mapping->end <= search->address)
		return false;
	if (mapping->start <= search->address && mapping->path[0] == '/')
		search->path = pool_copy(span_of(mapping->path));
	return true;
}

/* PROCMAP_QUERY, from Linux 6.11, answers for one address without formatting all before it. */
static bool query_path(int fd, struct path_search *search)
{
	char path[512] = "";
	struct {
		uint64_t size, flags, address;
		uint64_t start, end, permissions, page_size, offset, inode;
		uint32_t major, minor, name_size, build_id_size;
		uint64_t name, build_id;
	} query = {
		.size = sizeof(query),
		.address = search->address,
		.name_size = sizeof(path),
		.name = (uintptr_t)path,
	};

	if (ioctl(fd, (int)_IOWR('f', 17, query), &query) != 0)
		return false;
	if (path[0] == '/') {
		strip_deleted(path, strlen(path));
		search->path = pool_copy(span_of(path));
	}
	return true;
}

char *maps_path_at(const void *address)
{
	struct path_search search = { (uintptr_t)address, NULL };
	int fd = open(OWN_MAPS, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return NULL;
	if (!query_path(fd, &search))
		visit_lines(fd, copy_if_holder, &search);
	close(fd);
	return search.path;
}
