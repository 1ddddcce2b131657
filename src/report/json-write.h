/* Appends JSON to a string. A null `key` makes an item of an array, or the outermost value. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Start with the first two set, and the rest zero. */
struct json_writer {
	GString *out;
	bool is_indented; /* else only each object has a line of its own */
	int depth;
	bool has_values; /* the innermost array or object */
};

/* `bracket` is one of [ and {, and then of ] and }. */
void json_open(struct json_writer *json, const char *key, char bracket);
void json_close(struct json_writer *json, char bracket);

/* Null text, and a real that is not finite, become null. */
void json_put_text(struct json_writer *json, const char *key, const char *text);
void json_put_real(struct json_writer *json, const char *key, double value);
void json_put_count(struct json_writer *json, const char *key, uint64_t count);
void json_put_flag(struct json_writer *json, const char *key, bool flag);
