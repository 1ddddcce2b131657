#include "causal/files.h"

#include <string.h>

#include "base/macro.h"
#include "report/json-scan.h"
#include "report/lines.h"
#include "report/output.h"
#include "report/page.h"

extern const char causal_page_style[], causal_page_script[];

const char *const results_endings[] = { RESULTS_ENDINGS, NULL };

static const struct page page = {
	.kind = "causal",
	.title = "Causal profile",
	.style = causal_page_style,
	.script = causal_page_script,
};

static bool bytes_start_with(const char *bytes, size_t size, const char *prefix)
{
	return size >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

/* A tool may have put the keys in any order. A trace, which is long, is told by its first. */
static bool json_is_ours(const char *bytes, size_t size)
{
	struct json_scan scan = { .at = bytes, .end = bytes + size };
	g_autoptr(GString) text = g_string_new(NULL);

	json_expect(&scan, '{');
	for (bool first = true; json_next(&scan, '}', &first); json_skip(&scan)) {
		if (!json_string(&scan, text) || !json_expect(&scan, ':') ||
		    streq(text->str, "otherData") || streq(text->str, "traceEvents"))
			return false;
		if (streq(text->str, "format"))
			return json_string(&scan, text) && streq(text->str, RESULTS_JSON_FORMAT);
	}
	return false;
}

/* Returns the format or -1. */
static int format_detect(const char *bytes, size_t size)
{
	const char *end = bytes + size;

	bytes = lines_start(bytes, size);
	while (bytes < end && g_ascii_isspace(*bytes))
		bytes++;
	size = end - bytes;
	if (size == 0 || bytes_start_with(bytes, size, "startup\t") ||
	    bytes_start_with(bytes, size, "experiment\t"))
		return RESULTS_COZ;
	if (json_is_ours(bytes, size))
		return RESULTS_JSON;

	g_autofree char *data = *bytes == '<' ? page_read_data(&page, bytes, size) : NULL;
	return data ? RESULTS_HTML : -1;
}

bool results_recognise(const char *bytes, size_t size)
{
	int format = size > 0 ? format_detect(bytes, size) : -1;

	/* A blank file may be of any kind. */
	return format == RESULTS_COZ ? memchr(bytes, '=', size) != NULL : format >= 0;
}

bool results_parse(GPtrArray *profile, const char *bytes, size_t size, GError **error)
{
	const char *start = lines_start(bytes, size);
	int format = format_detect(bytes, size);

	if (format < 0)
		return error_set(error, "not a causal profile");
	if (format == RESULTS_COZ)
		return results_parse_coz(profile, bytes, size, error);
	if (format == RESULTS_JSON)
		return results_parse_json(profile, start, bytes + size - start, error);

	g_autofree char *data = page_read_data(&page, bytes, size);
	return results_parse_json(profile, data, strlen(data), error);
}

bool results_load(GPtrArray *profile, const char *path, GError **error)
{
	g_autoptr(GPtrArray) more = results_new();
	g_autofree char *bytes = NULL;
	gsize size;

	if (!g_file_get_contents(path, &bytes, &size, error))
		return false;
	if (!results_parse(more, bytes, size, error)) {
		g_prefix_error(error, "%s: ", path);
		return false;
	}
	results_absorb(profile, more);
	return true;
}

bool results_save(GPtrArray *profile, const struct analysis *analysis, const char *path,
		  enum results_format format, GError **error)
{
	g_autoptr(GString) text = format == RESULTS_COZ ? results_render_coz(profile)
							: results_render_json(profile, analysis);
	g_autoptr(GString) html = format == RESULTS_HTML ? page_render(&page, text->str) : NULL;

	return output_save(path, html ? html : text, error);
}
