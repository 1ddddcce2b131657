/* For work that needs a descriptor for a moment, in a program that may have used up all of its own.
 */
#pragma once

/*
 * Calls `job`, and returns its result. If that is -EMFILE, it calls it again in a helper process
 * that shares our memory and has a free descriptor, while the caller waits. So `job` must close
 * what it opens. Safe in a signal handler; may change errno.
 */
int with_spare_descriptor(int (*job)(void *data), void *data);
