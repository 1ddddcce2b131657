/* The JSON scanner takes just what the grammar allows, and reads back any text that we write. */
#include <math.h>

#include "fuzz/fuzz.h"
#include "report/json-scan.h"
#include "report/text.h"

void fuzz_seeds(void)
{
	seed_add_literal("{\"a\": [1, -0.5e+3, true, false, null, {}], \"b\":{\"c\":[[]]}}\r\n");
	seed_add_literal("\"\\ud83d\\ude00 \\u00e9 \\\"\\\\\\/\\b\\f\\n\\r\\t </script>\"");
	seed_add_literal("219012.869");
	seed_add_literal("1.25E3");
}

static struct json_scan scan_of(const char *bytes, size_t size)
{
	return (struct json_scan){ .at = bytes, .end = bytes + size };
}

static void check_as_text(const char *bytes, size_t size)
{
	g_autofree char *text = g_strndup(bytes, size);
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autoptr(GString) json = g_string_new(NULL), back = g_string_new(NULL);

	text_append_json(json, text);
	check(is_json(json->str, json->len) && !strchr(json->str, '<'));

	struct json_scan scan = scan_of(json->str, json->len);
	check(json_string(&scan, back) && streq(back->str, valid));
}

static void check_as_number(const char *bytes, size_t size)
{
	g_autofree char *text = g_strndup(bytes, size);
	struct json_scan scan = scan_of(bytes, size);
	double expected = 1000 * g_ascii_strtod(text, NULL);
	int64_t value;

	if (json_thousandths(&scan, &value) && json_is_done(&scan))
		check(value >= 0 && fabs((double)value - expected) <= 0.5 + expected * 1e-15);
}

bool fuzz_one(const char *bytes, size_t size)
{
	struct json_scan scan = scan_of(bytes, size);
	bool accepted = json_skip(&scan) && json_is_done(&scan);

	check(scan.at >= bytes && scan.at <= bytes + size);
	check(scan.excess || accepted == is_json(bytes, size));
	check_as_text(bytes, size);
	check_as_number(bytes, size);
	return accepted;
}
