#include "causal/files.h"

#include <string.h>

#include "report/output.h"
#include "report/page.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Where a tool has sorted the keys of the JSON, "format" still comes this early. */
#define JSON_HEAD_SIZE 256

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

/* Skips what editors put first, and returns the format or -1. */
static int format_detect(const char **bytes, size_t *size)
{
	size_t skip = bytes_start_with(*bytes, *size, BYTE_ORDER_MARK) ? 3 : 0;

	while (skip < *size && g_ascii_isspace((*bytes)[skip]))
		skip++;
	if (skip > 0) {
		*bytes += skip;
		*size -= skip;
	}
	if (*size == 0 || bytes_start_with(*bytes, *size, "startup\t") ||
	    bytes_start_with(*bytes, *size, "experiment\t"))
		return RESULTS_COZ;
	if (**bytes == '{' && g_strstr_len(*bytes, MIN(*size, JSON_HEAD_SIZE), RESULTS_JSON_FORMAT))
		return RESULTS_JSON;

	g_autofree char *data = **bytes == '<' ? page_read_data(&page, *bytes, *size) : NULL;
	return data ? RESULTS_HTML : -1;
}

bool results_recognise(const char *bytes, size_t size)
{
	return format_detect(&bytes, &size) >= 0 && size > 0;
}

bool results_parse(GPtrArray *profile, const char *bytes, size_t size, GError **error)
{
	int format = format_detect(&bytes, &size);

	if (format < 0)
		return error_set(error, "not a causal profile");
	if (format == RESULTS_COZ)
		return results_parse_coz(profile, bytes, size, error);
	if (format == RESULTS_JSON)
		return results_parse_json(profile, bytes, size, error);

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
