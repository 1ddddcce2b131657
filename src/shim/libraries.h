/* The loaded objects that registrations depend on, and whether they are still there. */
#pragma once

#include "base/index.h"
#include "base/list.h"
#include "base/objects.h"
#include "shim/shim.h"

enum library_fate {
	LIBRARY_STAYED,
	LIBRARY_MAYBE_RELOADED, /* the same name at the same address, but perhaps a new life */
	LIBRARY_GONE,
};

struct library {
	struct list_node in_list;
	struct index_node by_base;
	struct address_range range;
	size_t users;
	size_t position; /* in load order, from 1, at the last survey */
	uint64_t last_registration;
	enum library_fate fate; /* at the last survey */
	char *path;
	char name[]; /* the loader's */
};

/* Hold the guard for all of these, and acquire inside objects_hold. */

/* The library at `address`, for one more user; null if there is none. Fails only for memory. */
bool libraries_acquire(const void *address, struct library **library);
void library_release(struct library *library);

/* The file's real name, with links resolved. */
const char *library_path(struct library *library);

/* Sets each library's fate, if anything was unloaded since the last call. Returns whether so. */
bool libraries_survey(struct generation now);

/* Whether the library at `address` has registered a table with a serial above `serial`. */
bool libraries_registered_since(const void *address, uint64_t serial);
