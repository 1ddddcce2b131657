#include "shim/apis.h"

#include "base/pool.h"

/* In AMD's order, on which handles depend. A file is lib<stem>.so.<oldest major or later>. */
static const struct known_api {
	char name[13];
	char stem[23];
	unsigned char oldest;
} known[] = {
	[API_HSA] = { "hsa", "hsa-runtime64", 1 },
	{ "hip", "amdhip64", 6 },
	[API_ROCTX] = { "roctx", "rocprofiler-sdk-roctx", 0 },
	{ "hip_compiler", "amdhip64", 6 },
	{ "rccl", "rccl", 1 },
	{ "rocdecode", "rocdecode", 0 },
	{ "rocjpeg", "rocjpeg", 0 },
	[API_ROCATTACH] = { "rocattach", "rocprofiler-sdk-attach", 0 },
	{ "hipFile", "hipfile", 0 },
	{ "rocshmem", "rocshmem", 0 },
};

enum {
	CLASSIC_INSTANCES = 8
};

static struct api *apis;
static uint32_t extra_count;

static bool is_listed_as_extra(const char *name, const struct settings *settings)
{
	struct span list = settings->value[SETTING_EXTRA_APIS];
	struct span item;

	while (span_next_item(&list, ":,; ", &item)) {
		if (span_equals(item, name))
			return true;
	}
	return false;
}

status_t apis_get(const char *name, const struct settings *settings, struct api **api)
{
	uint32_t index = 0;
	size_t size;

	while (index < ARRAY_SIZE(known) && !streq(name, known[index].name))
		index++;
	if (index == ARRAY_SIZE(known) && !is_listed_as_extra(name, settings))
		return ROCP_REG_UNSUPPORTED_API;

	for (*api = apis; *api; *api = (*api)->next) {
		if (streq((*api)->name, name))
			return ROCP_REG_SUCCESS;
	}

	size = strlen(name) + 1;
	*api = pool_alloc(sizeof(**api) + size);
	if (!*api)
		return ROCP_REG_ROCPROFILER_ERROR;
	memcpy((*api)->name, name, size);
	(*api)->index = index < ARRAY_SIZE(known) ? index : index + extra_count++;
	(*api)->next = apis;
	apis = *api;
	return ROCP_REG_SUCCESS;
}

uint64_t api_handle(const struct api *api, uint64_t instance)
{
	if (instance < CLASSIC_INSTANCES)
		return (uint64_t)CLASSIC_INSTANCES * api->index + instance;
	return instance << 24 | api->index;
}

static const char *skip_prefix(const char *text, const char *prefix)
{
	for (; text && *prefix; prefix++)
		text = *text == *prefix ? text + 1 : NULL;
	return text;
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_version(const char *version, unsigned int oldest)
{
	unsigned int major = 0;

	if (!version || !is_digit(*version))
		return false;
	for (; is_digit(*version) && major < 1000; version++)
		major = major * 10 + (*version - '0');
	/* Anything may follow the minor version, as in .so.7.17.26392-0000000. */
	return major >= oldest && (!version[0] || (version[0] == '.' && is_digit(version[1])));
}

static bool is_file_of(const char *file, const char *stem, unsigned int oldest)
{
	for (; *file; file++) {
		if (is_version(skip_prefix(skip_prefix(skip_prefix(file, "lib"), stem), ".so."),
			       oldest))
			return true;
	}
	return false;
}

bool api_accepts_file(const struct api *api, const char *path)
{
	const char *file = path_basename(path);

	if (api->index >= ARRAY_SIZE(known))
		return is_file_of(file, api->name, 0);
	return is_file_of(file, known[api->index].stem, known[api->index].oldest) ||
	       (api->index == API_ROCTX && is_file_of(file, "roctx64", 4));
}
