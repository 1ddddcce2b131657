/* An environment, with a NUL after each entry. Case and white space change no value's meaning. */
#include "base/settings.h"

#include <limits.h>

#include "base/log.h"
#include "base/tool-list.h"
#include "fuzz/fuzz.h"

void fuzz_seeds(void)
{
	seed_add_literal("ROCP_TOOL_LIBRARIES=a.so:\"/b c/d.so\", e.so f.so::\r\0"
			 "ROCPROFILER_REGISTER_ENABLED= 'Off'");
	seed_add_literal("HOME=/\0ROCPROFILER_REGISTER_LOG_LEVEL=-2\0ROCP_TOOL_ATTACH=007");
	seed_add_literal("ROCPROFILER_REGISTER_IGNORE=libtorch*:/a/[b-c]?.so,x");
}

static void check_words(struct span value)
{
	g_autofree char *upper = g_ascii_strup(value.text, (gssize)value.length);
	int flag = settings_parse_flag(value), level = settings_parse_log_level(value);

	check(flag >= -1 && flag <= 1 && level >= -1 && level <= LOG_LEVEL_TRACE);
	check(settings_parse_flag(span_of(upper)) == flag);
	check(settings_parse_log_level(span_of(upper)) == level);
}

static void check_padding(const char *value, struct span trimmed)
{
	g_autofree char *padded = g_strconcat(" \t", value, " \r\n", NULL);
	struct span again = span_trim(span_of(padded));

	check(again.length == trimmed.length &&
	      memcmp(again.text, trimmed.text, trimmed.length) == 0);
}

struct walk {
	const char *list;
	GString *answered;
};

/* Here a library is one word that ends in ".so". */
static bool take_item(const char *item, bool last_try, void *data)
{
	struct walk *walk = data;
	bool is_library = g_str_has_suffix(item, ".so") && !strpbrk(item, ", \t\r\n");

	check(*item && !strchr(item, ':') && strstr(walk->list, item));
	if (is_library || last_try)
		g_string_append(walk->answered, item);
	return is_library;
}

/* Whatever is no separator or quote is in an item that was loaded or reported, in order. */
static void check_tool_list(const char *list)
{
	g_autoptr(GString) answered = g_string_new(NULL);
	char item[PATH_MAX];

	tool_list_walk(span_of(list), take_item, &(struct walk){ list, answered });

	const char *found = answered->str;
	for (const char *at = list; *at && strlen(list) < PATH_MAX; at++) {
		if (strchr(":,\"' \t\n\v\f\r", *at))
			continue;
		found = strchr(found, *at);
		check(found++);
	}
	for (const char *rest = list; tool_list_next_sdk_item(&rest, item, sizeof(item));)
		check(!strchr(item, ':') && strstr(list, item));
}

bool fuzz_one(const char *bytes, size_t size)
{
	g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
	struct settings settings;
	bool any = false;

	for (size_t at = 0, length; at < size; at += length + 1) {
		length = strnlen(bytes + at, size - at);
		g_ptr_array_add(entries, g_strndup(bytes + at, length));
	}
	g_ptr_array_add(entries, NULL);
	settings_parse(&settings, (char **)entries->pdata);
	settings_ignore(&settings, "/a/libtorch_cpu.so");
	for (int i = 0; i < SETTING_COUNT; i++) {
		const char *value = g_environ_getenv((char **)entries->pdata, setting_name(i));

		check(!value == !settings.value[i].text);
		if (!value || !settings.value[i].text)
			continue;
		check_padding(value, settings.value[i]);
		check_words(settings.value[i]);
		check_tool_list(value);
		any = true;
	}
	return any;
}
