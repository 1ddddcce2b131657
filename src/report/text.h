/* Users' text, which may hold any bytes, as text in each format. Bad UTF-8 becomes U+FFFD. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Appends a JSON string with its quotes. It is also safe inside an HTML <script> element. */
void text_append_json(GString *out, const char *text);

/* Appends text for an HTML element or a quoted attribute. */
void text_append_html(GString *out, const char *text);

/* A copy for one line of a terminal or a text file: control characters become \n, \x1b and so on.
 */
char *text_printable(const char *text);

/* Such as "12.3 ms". */
char *text_duration(double ns);
