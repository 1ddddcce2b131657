/* A line of /proc/PID/maps. Its numbers are those that scanf finds, and its path is its end. */
#include "base/maps.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#include "fuzz/fuzz.h"

void fuzz_seeds(void)
{
	seed_add_literal("7f10c000-7f10e000 r-xp 00002000 fd:01 1234       /usr/lib/libc.so.6");
	seed_add_literal("00400000-00401000 rw-s 00000000 103:0a 7 /a b/\\012c (deleted)");
	seed_add_literal("ffffffffff600000-ffffffffff601000 --xp 00000000 00:00 0");
}

static void check_path(const struct mapping *mapping, const char *line)
{
	g_autoptr(GString) ending = g_string_new(mapping->path);

	g_string_replace(ending, "\n", "\\012", 0);
	g_string_append(ending, mapping->deleted ? " (deleted)" : "");
	check(g_str_has_suffix(line, ending->str));
}

static void check_numbers(const struct mapping *mapping, const char *line)
{
	uintmax_t start, end, offset, major, minor, inode;

	/* NOLINTNEXTLINE(cert-err34-c): the parser has refused numbers that are too large. */
	if (sscanf(line, "%jx-%jx%*1c%*4c %jx %jx:%jx %ju", &start, &end, &offset, &major, &minor,
		   &inode) != 6)
		check_fail("scanf reads it too", __FILE__, __LINE__);
	check(mapping->start == start && mapping->end == end && start <= end);
	check(mapping->offset == offset && mapping->inode == inode);
	check(mapping->device == makedev((unsigned int)major, (unsigned int)minor));
}

bool fuzz_one(const char *bytes, size_t size)
{
	g_autofree char *original = g_strdelimit(g_strndup(bytes, size), "\n", '\0');
	g_autofree char *line = g_strdup(original);
	struct mapping mapping;

	if (!maps_parse_line(line, &mapping))
		return false;
	check_numbers(&mapping, original);
	check_path(&mapping, original);
	return true;
}
