/*
 * The records of ROCTx marks and ranges. A range lies between the calls that open and close it, so
 * that all three nest. These calls have no floating-point arguments or results to spoil.
 */
#pragma once

#include "agent/frames.h"

/* Both are for the owner of the frame's lane, and keep errno. */
void marker_record_entry(const struct frame *frame, uint64_t ticks, bool paused);
void marker_record_exit(const struct frame *frame, uint64_t ticks, uint64_t result);

static inline const char *marker_message(const struct frame *frame)
{
	return frame->argument ? (const char *)frame->argument : "";
}
