/* The doctor's text. It is interned: nobody frees it, and equal texts are one pointer. */
#pragma once

#include <glib.h>

#include "base/macro.h"
#include "base/reasons.h"
#include "base/span.h"

const char *phrase(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Takes over an allocated string. Null stays null. */
const char *phrase_take(char *text);

const char *phrase_of_span(struct span span);

/* Adds to a list with commas. A null list is empty. */
const char *phrase_append(const char *list, const char *item);
bool phrase_list_has(const char *list, const char *item);

/* The sentence that the shim logs, or would log, for a decision. */
const char *phrase_of_reason(const struct reason *reason);
const char *phrase_as_logged(enum reason_code code, const char *text1, const char *text2,
			     const char *text3);
