/*
 * Changes the environment for the length of an attach. setenv would free an array that getenv may
 * be reading on another thread; these publish a new array and free nothing. Hold the guard.
 */
#pragma once

#include <stdbool.h>

/* Takes effect at environment_publish. Both return false if memory is short. */
bool environment_stage(const char *name, const char *value);
bool environment_publish(void);

/* Puts back what was there, except where the program has set a variable itself since. */
void environment_restore(void);

/* The same for a child in its fork handler, where the allocator may still be locked. */
void environment_restore_in_place(void);
