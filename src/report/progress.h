/* A status line on standard error, if that is a terminal and we are in its foreground. */
#pragma once

#include <glib.h>

/* Cheap to call often: it draws a few times a second, and not in the first half second. */
void progress_show(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Call before printing anything else. */
void progress_clear(void);
