/* Experiments during which other work took the program's CPUs. */
#pragma once

#include "causal/results.h"

/* Threads that wait for a CPU for this part of their time are on a busy machine. */
#define BUSY_SHARE 0.1

/*
 * On a machine that was mostly idle, drops each disturbed experiment that has an undisturbed
 * repeat. It goes by the kernel's count of waiting, never by the result, so slow units of work
 * still count.
 */
void disturbance_remove(struct run *run);

/* The mean part of their time that threads waited. */
double disturbance_mean(const struct run *run);
