/* The records of `rocreg sample`. As in format.h, a change may need a new RECORDING_VERSION. */
#pragma once

#include "agent/format.h"
#include "unwind/modules.h"

enum sample_record_type {
	RECORD_SAMPLE_TIMERS = RECORD_SAMPLE_FIRST, /* no payload: perf events are not in use */
	RECORD_SAMPLE_MODULE,                       /* struct module_record, text: its path */
	RECORD_SAMPLE_STACK,                        /* struct stack_record */
	RECORD_SAMPLE_LEFT_OUT, /* no payload: this thread's creator has turned sampling off */
};

struct module_record {
	uint32_t id;
	uint32_t build_id_size;
	uint8_t build_id[BUILD_ID_LIMIT];
};

/* A frame is a module's ID above these bits, and an address in its file. */
#define FRAME_ADDRESS_BITS 48
#define FRAME_ADDRESS_MASK ((UINT64_C(1) << FRAME_ADDRESS_BITS) - 1)

struct stack_record {
	uint64_t nanoseconds;
	uint32_t unchanged; /* so many outermost frames are those of the thread's last stack */
	uint32_t truncated;
	uint64_t frames[]; /* the rest, outermost first */
};

/* Under wall time, each program appends one of these to a file in the recording's folder. */
#define ARRIVALS_FILE "arrivals"

struct arrival {
	uint64_t process_started; /* as in its streams */
	uint64_t pid_namespace;   /* the inode of /proc/self/ns/pid */
	int64_t pid;
};

#define ENV_SAMPLE_PERIOD "ROCREG_SAMPLE_PERIOD" /* nanoseconds */
#define ENV_SAMPLE_TIMERS "ROCREG_SAMPLE_TIMERS" /* these two: flags */
#define ENV_SAMPLE_WALL "ROCREG_SAMPLE_WALL"
