/* Wraps the functions of every runtime, whether it registers its tables or not. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum marker {
	MARKER_NONE,
	MARKER_MARK,
	MARKER_PUSH,
	MARKER_POP,
	MARKER_START,
	MARKER_STOP,
	MARKER_PAUSE,
	MARKER_RESUME,
	MARKER_NAME_THREAD,
};

/*
 * Lets a mode act on runtime calls. All but `wants` run on the calling thread, may block, write
 * records and change errno, and may still be entered just after calls_stop(). Any may be NULL.
 */
struct call_observer {
	/* Asked about each function in each session. Returns 0 for no, or a tag for the next two.
	 */
	uint32_t (*wants)(const char *runtime, const char *function);
	/* What it returns is given to `leave`. */
	uint64_t (*enter)(uint32_t tag);
	/* For a call that longjmp has left, this runs when the thread next enters or leaves one. */
	void (*leave)(uint32_t tag, uint64_t cookie);
	/* MARK, PUSH and START have a message, never NULL; START and STOP have the range's ID. */
	void (*marker)(enum marker marker, const char *message, uint64_t range);
};

/*
 * For a mode's `start` and `stop`. With `record`, calls and ROCTx marks go into the recording as
 * the ROCREG_TRACE_ settings ask. `observer` is NULL or static. Returns 0 or a negative errno.
 */
int calls_start(bool record, const struct call_observer *observer);
void calls_stop(void);
