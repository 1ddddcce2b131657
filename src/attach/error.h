/* Why an attach or detach did not happen. Each message names the process, cause and remedy. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define ATTACH_ERROR g_quark_from_static_string("rocreg-attach")

enum attach_error {
	ATTACH_ERROR_FAILED = 1,
	ATTACH_ERROR_NO_PROCESS,
	ATTACH_ERROR_NO_SHIM,
	ATTACH_ERROR_FORBIDDEN,
	ATTACH_ERROR_TAKEN,
	ATTACH_ERROR_BAD_ARGUMENT,
	ATTACH_ERROR_PTRACE,
	ATTACH_ERROR_UNSUPPORTED,
};

/* False, so that a function can return it. */
#define attach_fail(error, cause, ...) \
	(g_set_error(error, ATTACH_ERROR, ATTACH_ERROR_##cause, __VA_ARGS__), false)
