/* One lasting copy of each text, so that equal names are one pointer. */
#pragma once

#include <glib.h>

/*
 * GLib's own leaves its whole table behind each time that it grows, which is 2 GB for a million
 * names. Its pointers would not equal ours, either.
 */
#pragma GCC poison g_intern_string g_intern_static_string

/* Null gives null. Any thread may call it. */
const char *intern(const char *text);
