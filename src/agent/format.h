/*
 * The raw records that the agent writes and src/report reads. docs/trace.md describes the layout;
 * a change that an older reader would misread needs a new RECORDING_VERSION.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/clock.h"

#define RECORDING_VERSION 2

/* A recording is a folder that holds one session file and any number of streams. */
#define SESSION_FILE "session"
#define SESSION_MAGIC "rocregSE"
#define SESSION_FILE_SIZE 4096
#define STREAM_SUFFIX ".stream"
#define SMALL_STREAMS_SUFFIX ".streams" /* since version 2 */
#define STREAM_MAGIC "rocregST"
#define MAGIC_SIZE 8

enum tick_source {
	TICKS_MONOTONIC,
	TICKS_TSC,
};

/* The same moment on two clocks. */
struct clock_pair {
	uint64_t ticks;
	uint64_t monotonic_ns;
};

/* Why records are missing. Positive values are the errno of a failed write. */
enum {
	FAILURE_TOO_DEEP = -1,
	FAILURE_TOO_MANY_FUNCTIONS = -2,
	FAILURE_NESTED_SIGNALS = -3,
	FAILURE_CANNOT_WRAP = -4,
};

/* Made by rocreg beforehand and mapped by every process, so it can tell of a disk that is full. */
struct session_header {
	char magic[MAGIC_SIZE];
	uint32_t version;
	uint32_t tick_source;
	uint64_t origin_ns; /* CLOCK_REALTIME at `first` */
	struct clock_pair first, last;
	uint32_t processes; /* how many programs the agent started in */
	uint32_t runtimes;  /* how many runtimes it found in them */
	int32_t failure;    /* the first one, or 0 */
	uint32_t reserved;
};

/*
 * A stream has one writer at a time. Its file is this header, a buffer, and then every record that
 * has been flushed from the buffer. Header and buffer are mapped, and one store commits each step,
 * so the file is whole whenever the writer dies.
 */
struct stream_header {
	char magic[MAGIC_SIZE];
	uint64_t position;        /* bytes of records in all */
	uint64_t flushed;         /* how many of them have left the buffer */
	uint64_t opened;          /* ticks */
	uint64_t process_started; /* ticks; tells apart the programs that have had one PID */
	int32_t pid;
	int32_t rank;       /* -1 outside MPI and Slurm */
	uint32_t has_calls; /* whether its writers have entered a runtime */
	char program[204];
};

#define STREAM_MAPPED_SIZE ((size_t)256 * 1024)
#define STREAM_BUFFER_SIZE (STREAM_MAPPED_SIZE - sizeof(struct stream_header))

/*
 * A file costs more than most threads ever write. So a stream begins small, as a header and a short
 * buffer in a file that its process shares, at the place that its number gives. When that is full,
 * it is copied to a file of its own. Where that file is in use, the small stream does not count.
 */
#define SMALL_STREAM_SIZE ((size_t)4096)

#define STREAM_NAME_SIZE 64

/* The shared file has the number 0. Safe in a signal handler. */
static inline void stream_file_name(char *name, const struct stream_header *header, uint32_t number,
				    const char *suffix)
{
	const uint64_t words[] = { header->process_started, (uint64_t)header->pid << 32 | number };

	for (int digit = 0; digit < 32; digit++)
		*name++ = "0123456789abcdef"[words[digit / 16] >> (60 - 4 * (digit % 16)) & 15];
	stpcpy(name, suffix);
}

/*
 * Records are made of 32-bit words. Writing them out is much of what tracing costs, so a call takes
 * just two, each with the ticks since the record before it:
 *
 *   ticks:18 site:13 1    a call begins
 *   ticks:30 1 0          the innermost call returns
 *   bytes:29 1 0 0        the record that begins so many bytes earlier comes again, now
 *   type:29 0 0 0         a struct record_header, on a multiple of 8 bytes
 *   0                     padding
 */
#define SITE_BITS 13
#define SITE_LIMIT (1U << SITE_BITS)
#define WORD_ENTER 1U
#define WORD_ENTER_SITE_SHIFT 1
#define WORD_ENTER_TICKS_SHIFT (WORD_ENTER_SITE_SHIFT + SITE_BITS)
#define WORD_LEAVE 2U
#define WORD_LEAVE_TICKS_SHIFT 2
#define WORD_REPEAT 4U
#define WORD_REPEAT_BYTES_SHIFT 3
#define WORD_TYPE_SHIFT 3

struct record_header {
	uint32_t word;
	uint32_t size; /* of the payload that follows, which is padded to a multiple of 8 */
	uint64_t ticks;
};

#define RECORD_PAYLOAD_LIMIT ((size_t)128 * 1024)
#define RECORD_ALIGN(size) (((size) + 7) & ~(size_t)7)

/* "text" is the rest of the payload, with a closing NUL. Readers skip types they do not know. */
enum record_type {
	RECORD_TIME = 1,          /* no payload: bridges a gap too long for a call's word */
	RECORD_THREAD = 2,        /* uint64_t thread ID: whose records follow */
	RECORD_THREAD_NAME = 3,   /* uint64_t thread ID, text: the kernel's name for it */
	RECORD_THREAD_LABEL = 4,  /* text: from roctxNameOsThread; beats the kernel's name */
	RECORD_THREAD_PARENT = 5, /* uint64_t ID of the thread that created this one */
	RECORD_SITE = 6,          /* uint64_t site, text: "runtime:function" */
	RECORD_CALL_LEFT = 7,     /* no payload: an exception or longjmp left the innermost call */
	RECORD_MARK = 8,          /* text */
	RECORD_RANGE_PUSH = 9,    /* text */
	RECORD_RANGE_PUSH_PAUSED = 10, /* no payload: not shown, but a pop will match it */
	RECORD_RANGE_POP = 11,         /* no payload */
	RECORD_RANGE_START = 12,       /* uint64_t range ID, text */
	RECORD_RANGE_STOP = 13,        /* uint64_t range ID */

	/* Each of these begins a block of 32 types that the mode's own header defines. */
	RECORD_SAMPLE_FIRST = 32,
	RECORD_CAUSAL_FIRST = 64,
};

/* The agent's settings. */
#define ENV_RECORDING "ROCREG_RECORDING"             /* the folder */
#define ENV_RECORDING_PLACE "ROCREG_RECORDING_PLACE" /* see agent/place.h */
#define ENV_MODE "ROCREG_MODE"
#define ENV_PRELOADED "ROCREG_PRELOADED" /* true: start on being loaded, without an attach */
#define ENV_TRACE_RUNTIMES "ROCREG_TRACE_RUNTIMES" /* these three: comma-separated globs */
#define ENV_TRACE_FUNCTIONS "ROCREG_TRACE_FUNCTIONS"
#define ENV_TRACE_EXCLUDE "ROCREG_TRACE_EXCLUDE"
