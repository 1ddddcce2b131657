/* Writes lines to standard error, or to a file in ROCPROFILER_REGISTER_LOG_DIR. */
#pragma once

#include <stdbool.h>

enum log_level {
	LOG_LEVEL_FATAL,
	LOG_LEVEL_ERROR,
	LOG_LEVEL_WARNING,
	LOG_LEVEL_INFO,
	LOG_LEVEL_TRACE,
};

#define LOG_LEVEL_NAMES "fatal error warning info trace"

void log_set_level(enum log_level level);
bool log_is_enabled(enum log_level level);

/* Writes one line, whatever the level that is set. */
void log_write(enum log_level level, const char *message);
