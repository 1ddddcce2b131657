/* /proc/PID/maps, which says what file an address really comes from. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct mapping {
	uintptr_t start;
	uintptr_t end;
	uint64_t offset;
	uint64_t inode;
	dev_t device;
	bool readable;
	bool writable;
	bool executable;
	bool deleted;     /* the file is gone or replaced; `path` is what it was called */
	const char *path; /* empty if anonymous; points into the line */
};

/* Parses one line, without its newline, in place. */
bool maps_parse_line(char *line, struct mapping *mapping);

/*
 * Visits the mappings of `pid` (0: this process) in ascending order, and reads no further once
 * `visit` returns true. Returns 1 if it did, 0 at the end, or a negative errno value.
 */
int maps_walk(pid_t pid, bool (*visit)(const struct mapping *mapping, void *data), void *data);

/* The file that is mapped at `address` here, for pool_free. Null if none, or without /proc. */
char *maps_path_at(const void *address);
