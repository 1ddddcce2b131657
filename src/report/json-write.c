#include "report/json-write.h"

#include <inttypes.h>
#include <math.h>

#include "report/text.h"

static void line_begin(const struct json_writer *json)
{
	g_string_append_printf(json->out, "\n%*s", json->is_indented ? 2 * json->depth : 0, "");
}

static GString *value_begin(struct json_writer *json, const char *key, bool is_object)
{
	if (json->has_values)
		g_string_append_c(json->out, ',');
	if (json->depth > 0 && (json->is_indented || is_object))
		line_begin(json);
	if (key)
		g_string_append_printf(json->out, "\"%s\":%s", key, json->is_indented ? " " : "");
	json->has_values = true;
	return json->out;
}

void json_open(struct json_writer *json, const char *key, char bracket)
{
	g_string_append_c(value_begin(json, key, bracket == '{'), bracket);
	json->depth++;
	json->has_values = false;
}

void json_close(struct json_writer *json, char bracket)
{
	json->depth--;
	if (json->has_values && json->is_indented)
		line_begin(json);
	g_string_append_c(json->out, bracket);
	json->has_values = true;
	if (json->depth == 0)
		g_string_append_c(json->out, '\n');
}

void json_put_text(struct json_writer *json, const char *key, const char *text)
{
	if (text)
		text_append_json(value_begin(json, key, false), text);
	else
		g_string_append(value_begin(json, key, false), "null");
}

void json_put_real(struct json_writer *json, const char *key, double value)
{
	if (isfinite(value))
		g_string_append_printf(value_begin(json, key, false), "%.9g", value);
	else
		json_put_text(json, key, NULL);
}

void json_put_count(struct json_writer *json, const char *key, uint64_t count)
{
	g_string_append_printf(value_begin(json, key, false), "%" PRIu64, count);
}

void json_put_flag(struct json_writer *json, const char *key, bool flag)
{
	g_string_append(value_begin(json, key, false), flag ? "true" : "false");
}
