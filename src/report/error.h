/* Errors are GErrors whose message is one line for the user. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define ROCREG_ERROR g_quark_from_static_string("rocreg")

/* The code is the exit status that the error deserves. */
enum {
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
};

/* Both are false, so that a function can return them. */
#define error_set_status(error, status, ...) \
	(g_set_error(error, ROCREG_ERROR, status, __VA_ARGS__), false)
#define error_set(error, ...) error_set_status(error, STATUS_FAILED, __VA_ARGS__)
