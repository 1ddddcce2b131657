/*
 * Finds a library. The first hit wins: an override, a mapped file of that name, our own folder,
 * the loader's search, then ROCM_PATH and its kin. Versioned names count. A path is only itself.
 */
#pragma once

#include <stdbool.h>

#include "base/span.h"

enum finder_place {
	FINDER_OVERRIDE,
	FINDER_AS_WRITTEN,
	FINDER_MAPPED,
	FINDER_OWN_FOLDER,
	FINDER_LOADER, /* the candidate is a bare name, for the loader to look up */
	FINDER_HINT,
};

/* Returns true to take `candidate` and end the search. */
typedef bool finder_try_fn(const char *candidate, enum finder_place place, void *data);

/* Offers candidates in order, without loading any. `override` may be null. */
bool finder_search(const char *name, const char *override, finder_try_fn *try, void *data);

struct finder_request {
	const char *name;
	const char *override_variable; /* null, or where `override` came from */
	struct span override;
	const char *symbol;       /* a candidate must define this, */
	const char *other_symbol; /* or this, unless it is null */
	bool make_global;
	void *address;   /* on success, of the symbol */
	char error[512]; /* on failure, the most telling reason */
};

/* Loads the first candidate that shows the symbol. Returns its handle, or null. */
void *finder_open(struct finder_request *request);

/* Whether the file name of `path` is `name`, with or without a version after it. */
bool finder_name_matches(const char *path, const char *name);
