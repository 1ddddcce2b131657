#include "report/page.h"

#include <string.h>

#include "report/text.h"

#define DATA_START "<script id=\"data\" type=\"application/json\" data-kind=\"%s\">"
#define DATA_END "</script>"

extern const char page_css[], page_js[];

GString *page_render(const struct page *page, const char *json)
{
	GString *out = g_string_new(
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>");

	text_append_html(out, page->title);
	g_string_append_printf(out,
			       "</title>\n<style>\n%s%s</style>\n<body>\n"
			       "<noscript>This report needs JavaScript.</noscript>\n" DATA_START,
			       page_css, page->style, page->kind);
	g_string_append(out, json);
	g_string_append_printf(out, DATA_END "\n<script>\n%s%s</script>\n", page_js, page->script);
	return out;
}

char *page_read_data(const struct page *page, const char *bytes, size_t size)
{
	g_autofree char *opening = g_strdup_printf(DATA_START, page->kind);
	const char *start = size > 0 ? memmem(bytes, size, opening, strlen(opening)) : NULL;

	if (!start)
		return NULL;
	start += strlen(opening);

	const char *end = memmem(start, bytes + size - start, DATA_END, strlen(DATA_END));
	return end ? g_strndup(start, end - start) : NULL;
}
