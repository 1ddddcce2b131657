/* SPDX-License-Identifier: MIT */
/*
 * Progress points for `rocreg causal`, in C and C++. Nothing needs linking. Without rocreg each
 * costs a load and a branch, and -DROCREG_DISABLE removes them. Names are string literals; points
 * of one name count together, across threads and processes. Since 0.7.0.
 */
#pragma once

#include "lookup.h"

/* One unit of work is done. rocreg measures the time per unit. The name is file:line. */
#define ROCREG_PROGRESS() ROCREG_PROGRESS_NAMED(__FILE__ ":" ROCREG_TEXT_(__LINE__))
#define ROCREG_PROGRESS_NAMED(name) ROCREG_EVENT_(ROCREG_EVENT_PROGRESS, name)

/* A request begins and ends, on any threads. rocreg measures the mean time between the two. */
#define ROCREG_BEGIN(name) ROCREG_EVENT_(ROCREG_EVENT_BEGIN, name)
#define ROCREG_END(name) ROCREG_EVENT_(ROCREG_EVENT_END, name)

/*
 * Only for locks and queues of your own that neither spin nor call libc to wait: put the first
 * before what wakes another thread, and the other two around the wait.
 */
#define ROCREG_BEFORE_WAKE() ROCREG_EVENT_(ROCREG_EVENT_BEFORE_WAKE, "")
#define ROCREG_BEFORE_WAIT() ROCREG_EVENT_(ROCREG_EVENT_BEFORE_WAIT, "")
#define ROCREG_AFTER_WAIT() ROCREG_EVENT_(ROCREG_EVENT_AFTER_WAIT, "")

/* The rest is what the macros are made of. Programs hold these numbers, so they never change. */
#define ROCREG_EVENT_PROGRESS 1
#define ROCREG_EVENT_BEGIN 2
#define ROCREG_EVENT_END 3
#define ROCREG_EVENT_BEFORE_WAKE 4
#define ROCREG_EVENT_BEFORE_WAIT 5
#define ROCREG_EVENT_AFTER_WAIT 6

#define ROCREG_QUOTE_(token) #token
#define ROCREG_TEXT_(macro) ROCREG_QUOTE_(macro)

#define ROCREG_EVENT_(event, name)                                    \
	do {                                                          \
		static void *rocreg_site_;                            \
		void (*rocreg_event_)(int, const char *, void **);    \
		ROCREG_LOOKUP_(rocreg_event_, rocreg_progress_event); \
		if (rocreg_event_)                                    \
			rocreg_event_(event, "" name, &rocreg_site_); \
	} while (0)
