/*
 * A child that was forked while another thread was in dlopen, dlclose or dl_iterate_phdr inherits
 * glibc's loader half-way: walking the objects hangs there, or dlopen aborts. Nobody can load or
 * unload anything in such a child, so we keep what we knew and leave the loader alone.
 */
#pragma once

#include <stdbool.h>

/* Call in the child, before it has other threads. */
void loader_check_after_fork(void);

bool loader_is_usable(void);
