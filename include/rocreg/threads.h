/* SPDX-License-Identifier: MIT */
/*
 * Keeps a program's helper threads out of rocreg's profiles, in C and C++. Nothing needs linking,
 * and in a program that rocreg did not start it does nothing. Since 0.7.0.
 *
 *	int before = rocreg_sample_new_threads(0);
 *	pthread_create(&helper, NULL, help, NULL);
 *	rocreg_sample_new_threads(before);
 */
#pragma once

#include "lookup.h"

/*
 * Says whether the threads that the calling thread creates from now on are sampled. Each thread
 * begins with 1. Returns the setting before the call.
 */
static inline int rocreg_sample_new_threads(int on)
{
	int (*set)(int);

	ROCREG_LOOKUP_(set, rocreg_set_new_threads_sampled);
	return set ? set(on) : 1;
}
