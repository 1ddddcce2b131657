/*
 * The kernel puts a frame of several kilobytes on a thread's stack for each signal. So that a
 * sample overflows no stack that is nearly full, threads get an alternate signal stack from us,
 * unless the program gives them a roomy one. sigaltstack() shows the program only what it has set
 * itself.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

void signal_stacks_start(void);

/* These are for the calling thread. */
void signal_stack_lend(void *memory, size_t size);

/* Returns false if the thread is running on `memory`, which must then stay. */
bool signal_stack_take_back(const void *memory);
