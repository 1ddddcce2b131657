#include "base/finder.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/macro.h"
#include "base/maps.h"
#include "base/objects.h"
#include "base/pool.h"
#include "base/reasons.h"

struct search {
	const char *name;
	finder_try_fn *try;
	void *data;
	char path[PATH_MAX];
};

bool finder_name_matches(const char *path, const char *name)
{
	const char *file = path_basename(path);
	const char *rest;

	if (!starts_with(file, name))
		return false;
	rest = file + strlen(name);
	return !rest[0] || (rest[0] == '.' && rest[1] >= '0' && rest[1] <= '9');
}

static int copy_if_named(struct dl_phdr_info *object, UNUSED size_t size, void *data)
{
	struct search *search = data;

	return finder_name_matches(object->dlpi_name, search->name) &&
	       span_copy(span_of(object->dlpi_name), search->path, sizeof(search->path));
}

static bool try_file(struct search *search, const char *folder, const char *file,
		     enum finder_place place)
{
	int length = snprintf(search->path, sizeof(search->path), "%s/%s", folder, file);

	if (length >= (int)sizeof(search->path))
		return false;
	if (access(search->path, F_OK) == 0)
		return search->try(search->path, place, search->data);
	reason_record(REASON_CANDIDATE_FAILED, 0, search->name, search->path, "no such file");
	return false;
}

/* Finds the highest version of the name below `limit`; an empty limit is none. */
static bool next_version(DIR *listing, const char *name, char *limit)
{
	char best[NAME_MAX + 1] = "";
	const struct dirent *entry;

	rewinddir(listing);
	while ((entry = readdir(listing))) {
		const char *file = entry->d_name;

		if (finder_name_matches(file, name) && !streq(file, name) &&
		    strverscmp(file, best) > 0 && (!*limit || strverscmp(file, limit) < 0))
			span_copy(span_of(file), best, sizeof(best));
	}
	memcpy(limit, best, sizeof(best));
	return *best != '\0';
}

static bool try_folder(struct search *search, const char *folder, enum finder_place place)
{
	char file[NAME_MAX + 1] = "";
	bool taken = false;
	DIR *listing;

	if (try_file(search, folder, search->name, place))
		return true;
	listing = opendir(folder);
	if (!listing)
		return false;
	while (!taken && next_version(listing, search->name, file))
		taken = try_file(search, folder, file, place);
	closedir(listing);
	return taken;
}

static bool try_own_folder(struct search *search)
{
	const char *name = object_name_at((const void *)finder_search);
	/* A relative name has lost its meaning if the program has changed folder since. */
	char *path =
		*name == '/' ? pool_copy(span_of(name)) : maps_path_at((const void *)finder_search);
	const char *slash;
	bool taken = false;

	slash = path ? strrchr(path, '/') : NULL;
	if (slash) {
		path[slash - path] = '\0';
		taken = try_folder(search, path, FINDER_OWN_FOLDER);
	}
	pool_free(path);
	return taken;
}

static bool try_loader(struct search *search)
{
	static const char versions[][3] = { "", ".1", ".0" };

	for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
		snprintf(search->path, sizeof(search->path), "%s%s", search->name, versions[i]);
		if (search->try(search->path, FINDER_LOADER, search->data))
			return true;
	}
	return false;
}

static bool try_hint(struct search *search, struct span hint)
{
	static const char subfolders[][8] = { "", "/lib", "/lib64" };
	char folder[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(subfolders); i++) {
		int length = snprintf(folder, sizeof(folder), "%.*s%s", (int)hint.length, hint.text,
				      subfolders[i]);

		if (length < (int)sizeof(folder) && try_folder(search, folder, FINDER_HINT))
			return true;
	}
	return false;
}

static bool try_hints(struct search *search)
{
	static const char variables[][10] = { "ROCM_PATH", "ROCM_HOME", "ROCM_ROOT", "HIP_PATH" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		struct span list = span_trim(span_of(secure_getenv(variables[i])));
		struct span hint;

		while (span_next_item(&list, ":", &hint)) {
			if (try_hint(search, hint))
				return true;
		}
	}
	return false;
}

static NOINLINE bool try_places(const char *name, finder_try_fn *try, void *data)
{
	struct search search = { .name = name, .try = try, .data = data };

	if (objects_walk(copy_if_named, &search) && try(search.path, FINDER_MAPPED, data))
		return true;
	return try_own_folder(&search) || try_loader(&search) || try_hints(&search);
}

bool finder_search(const char *name, const char *override, finder_try_fn *try, void *data)
{
	if (override && try(override, FINDER_OVERRIDE, data))
		return true;
	return strchr(name, '/') ? try(name, FINDER_AS_WRITTEN, data) : try_places(name, try, data);
}

struct opening {
	struct finder_request *request;
	void *handle;
	bool error_is_telling;
};

static const char place_names[][32] = {
	[FINDER_OVERRIDE] = "through its override", [FINDER_AS_WRITTEN] = "as written",
	[FINDER_MAPPED] = "already loaded",         [FINDER_OWN_FOLDER] = "beside the shim",
	[FINDER_LOADER] = "by the loader's search", [FINDER_HINT] = "through ROCM_PATH or its kin",
};

static COLD void note_failure(struct opening *opening, const char *candidate,
			      enum finder_place place, const char *error, bool file_exists)
{
	struct finder_request *request = opening->request;

	if (place == FINDER_OVERRIDE) {
		reason_record(REASON_OVERRIDE_FAILED, 0, request->override_variable, candidate,
			      error);
		return;
	}
	reason_record(REASON_CANDIDATE_FAILED, 0, request->name, candidate, error);
	/* Why a file that exists did not load says more than that another does not exist. */
	if (!request->error[0] || (file_exists && !opening->error_is_telling)) {
		span_copy(span_of(error), request->error, sizeof(request->error));
		opening->error_is_telling = file_exists;
	}
}

static void *find_symbol(void *handle, const struct finder_request *request)
{
	void *symbol = object_symbol(handle, request->symbol);

	return symbol || !request->other_symbol ? symbol
						: object_symbol(handle, request->other_symbol);
}

static bool try_opening(const char *candidate, enum finder_place place, void *data)
{
	struct opening *opening = data;
	struct finder_request *request = opening->request;
	void *handle = dlopen(candidate, RTLD_LAZY | RTLD_LOCAL);
	char error[sizeof(request->error)];

	if (!handle) {
		span_copy(span_of(dlerror()), error, sizeof(error));
		/* The loader starts its message with the file that it could not find. */
		note_failure(opening, candidate, place, error,
			     place != FINDER_LOADER || !starts_with(error, candidate));
		return false;
	}
	request->address = find_symbol(handle, request);
	if (!request->address) {
		snprintf(error, sizeof(error), "it does not export %s", request->symbol);
		note_failure(opening, candidate, place, error, true);
		dlclose(handle);
		return false;
	}
	if (request->make_global)
		object_make_global(candidate);
	reason_record(REASON_LIBRARY_FOUND, place, request->name, object_name_at(request->address),
		      place_names[place]);
	opening->handle = handle;
	return true;
}

void *finder_open(struct finder_request *request)
{
	struct opening opening = { .request = request };
	char *override = request->override.length ? pool_copy(request->override) : NULL;

	request->error[0] = '\0';
	/* Without the override we might load a library that was meant to be passed over. */
	if (override || !request->override.length)
		finder_search(request->name, override, try_opening, &opening);
	pool_free(override);
	return opening.handle;
}
