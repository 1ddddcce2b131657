/* The frame of every HTML report: one file that works offline, with its data inside as JSON. */
#pragma once

#include <glib.h>

/* `style` and `script` are files that embed_text() in CMake has made strings of. */
struct page {
	const char *kind; /* tells one sort of report from another when it is read back */
	const char *title;
	const char *style;  /* follows page.css */
	const char *script; /* follows page.js, and builds the body */
};

/* Write the strings in `json` with text_append_json(), so that they stay text. */
GString *page_render(const struct page *page, const char *json);

/* The JSON in the bytes of a page of that kind, to be freed; or null. */
char *page_read_data(const struct page *page, const char *bytes, size_t size);
