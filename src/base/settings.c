#include "base/settings.h"

#include <fnmatch.h>
#include <limits.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/log.h"
#include "base/macro.h"
#include "base/reasons.h"

/* Arrays rather than pointers, which the loader would have to relocate. */
static const char names[SETTING_COUNT][32] = {
	[SETTING_ENABLED] = "ROCPROFILER_REGISTER_ENABLED",
	[SETTING_SECURE] = "ROCPROFILER_REGISTER_SECURE",
	[SETTING_FORCE_LOAD] = "ROCPROFILER_REGISTER_FORCE_LOAD",
	[SETTING_LIBRARY] = "ROCPROFILER_REGISTER_LIBRARY",
	[SETTING_IGNORE] = "ROCPROFILER_REGISTER_IGNORE",
	[SETTING_EXTRA_APIS] = "ROCPROFILER_REGISTER_EXTRA_APIS",
	[SETTING_LOG_LEVEL] = "ROCPROFILER_REGISTER_LOG_LEVEL",
	[SETTING_LOG_DIR] = "ROCPROFILER_REGISTER_LOG_DIR",
	[SETTING_TOOL_LIBRARIES] = "ROCP_TOOL_LIBRARIES",
	[SETTING_TOOL_ATTACH] = "ROCP_TOOL_ATTACH",
};

const char *setting_name(enum setting setting)
{
	return names[setting];
}

static const char *value_if_named(const char *entry, const char *name)
{
	while (*name && *name == *entry) {
		name++;
		entry++;
	}
	return !*name && *entry == '=' ? entry + 1 : NULL;
}

static bool parse(struct settings *settings, char *const *environment)
{
	bool any = false;

	*settings = (struct settings){ 0 };
	for (; environment && *environment; environment++) {
		const char *entry = *environment;

		if (entry[0] != 'R' || entry[1] != 'O' || entry[2] != 'C' || entry[3] != 'P')
			continue;
		for (int i = 0; i < SETTING_COUNT; i++) {
			const char *value = value_if_named(entry, names[i]);

			/* The first of two entries counts, as for getenv. */
			if (value && !settings->value[i].text) {
				settings->value[i] = span_trim(span_of(value));
				any = true;
			}
		}
	}
	return any;
}

void settings_parse(struct settings *settings, char *const *environment)
{
	parse(settings, environment);
}

static COLD void warn_unreadable(const struct settings *settings, enum setting setting,
				 const char *expected)
{
	char value[256];

	span_copy(settings->value[setting], value, sizeof(value));
	reason_record(REASON_SETTING_UNREADABLE, 0, names[setting], value, expected);
}

void settings_read(struct settings *settings)
{
	struct span level_text;
	int level;

	if (parse(settings, __atomic_load_n(&environ, __ATOMIC_ACQUIRE)) && getauxval(AT_SECURE))
		*settings = (struct settings){ 0 };

	level_text = settings->value[SETTING_LOG_LEVEL];
	level = level_text.length ? settings_parse_log_level(level_text) : LOG_LEVEL_WARNING;
	log_set_level(level < 0 ? LOG_LEVEL_WARNING : level);
	if (level < 0)
		warn_unreadable(settings, SETTING_LOG_LEVEL,
				"trace, info, warning, error or fatal");
}

/* Returns the value of a whole number, but at most `limit`; or -1. */
static int parse_digits(struct span value, int limit)
{
	int number = 0;

	for (size_t i = 0; i < value.length; i++) {
		if (value.text[i] < '0' || value.text[i] > '9')
			return -1;
		number = number * 10 + value.text[i] - '0';
		if (number > limit)
			number = limit;
	}
	return value.length ? number : -1;
}

int settings_parse_flag(struct span value)
{
	int number = parse_digits(value, 1);

	if (number >= 0)
		return number;
	if (span_find_word(value, "true t yes y on enable enabled") >= 0)
		return 1;
	if (span_find_word(value, "false f no n off disable disabled") >= 0)
		return 0;
	return -1;
}

int settings_parse_log_level(struct span value)
{
	int level = span_find_word(value, LOG_LEVEL_NAMES);

	if (level >= 0)
		return level;
	if (value.length && value.text[0] == '-')
		return parse_digits((struct span){ value.text + 1, value.length - 1 },
				    LOG_LEVEL_FATAL);
	return parse_digits(value, LOG_LEVEL_TRACE);
}

bool settings_flag(const struct settings *settings, enum setting setting, bool fallback)
{
	int flag;

	if (!settings->value[setting].length)
		return fallback;
	flag = settings_parse_flag(settings->value[setting]);
	if (flag >= 0)
		return flag;
	warn_unreadable(settings, setting, "1 or 0");
	return fallback;
}

static bool any_matches(struct span list, const char *separators, const char *path)
{
	char pattern[PATH_MAX];
	struct span item;

	while (span_next_item(&list, separators, &item)) {
		if (span_copy(item, pattern, sizeof(pattern)) &&
		    fnmatch(pattern, strchr(pattern, '/') ? path : path_basename(path), 0) == 0)
			return true;
	}
	return false;
}

bool settings_ignore(const struct settings *settings, const char *path)
{
	struct span list = settings->value[SETTING_IGNORE];

	/* A comma may be part of a path, or stand where a colon should. */
	return any_matches(list, ":", path) || any_matches(list, ":,", path);
}
