/* The shim's environment variables. They are read afresh on each call, as the SDK expects. */
#pragma once

#include "base/span.h"

enum setting {
	SETTING_ENABLED,
	SETTING_SECURE,
	SETTING_FORCE_LOAD,
	SETTING_LIBRARY,
	SETTING_IGNORE,
	SETTING_EXTRA_APIS,
	SETTING_LOG_LEVEL,
	SETTING_LOG_DIR,
	SETTING_TOOL_LIBRARIES,
	SETTING_TOOL_ATTACH,
	SETTING_COUNT,
};

/* Trimmed values that point into the environment. An unset one has length 0. */
struct settings {
	struct span value[SETTING_COUNT];
};

const char *setting_name(enum setting setting);

/* Picks the settings out of any process's environment. */
void settings_parse(struct settings *settings, char *const *environment);

/* Reads this process's settings, of which a setuid process has none, and sets the log level. */
void settings_read(struct settings *settings);

/* Returns 1, 0, or -1 for text that is neither. */
int settings_parse_flag(struct span value);

/* Returns a log_level, or -1. */
int settings_parse_log_level(struct span value);

/* The flag's value; `fallback` if it is unset or, with a warning, unreadable. */
bool settings_flag(const struct settings *settings, enum setting setting, bool fallback);

/* Whether ROCPROFILER_REGISTER_IGNORE matches the file name of `path`. */
bool settings_ignore(const struct settings *settings, const char *path);
