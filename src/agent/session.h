/* One recording, as this process takes part in it. At most one runs at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "agent/format.h"

/* What a session does; ROCREG_MODE names one. Every function but `start` may be NULL. */
struct mode {
	const char *name;
	/* Reads its settings and begins. Returns 0, or a negative errno once it has undone its
	 * work. */
	int (*start)(void);
	/* Undoes `start`. Records can still be written. Other threads may be inside its wrappers.
	 */
	void (*stop)(void);
	/* The process is exiting. The session goes on, as other threads and destructors do. */
	void (*exiting)(void);
	/* In the child of a fork, which records as a new process. */
	void (*forked)(void);
	/* On a thread that has a struct thread, as it ends, however it ends. */
	void (*thread_ending)(void);
};

extern const struct mode trace_mode;
extern const struct mode sample_mode;
extern const struct mode causal_mode;

/* On a page of its own, which a child gets zeroed even if no fork handler runs. */
struct session_gate {
	uint32_t number; /* 0 while nothing records; never the same for two sessions or processes */
	uint32_t tick_source;
} __attribute__((aligned(4096)));

extern struct session_gate session_gate __attribute__((visibility("hidden")));

static inline uint32_t session_number(void)
{
	return __atomic_load_n(&session_gate.number, __ATOMIC_ACQUIRE);
}

static inline uint64_t session_ticks(void)
{
	return ticks_read(__atomic_load_n(&session_gate.tick_source, __ATOMIC_RELAXED));
}

/* Returns 0 or a negative errno. A session that is not `inherited` ends in the child of a fork. */
int session_start(bool inherited);
bool session_is_inherited(void);
void session_stop(void);
void session_exiting(void);
void session_thread_ending(void);

/* Whether that variable is set to 1, true or the like. */
bool session_flag(const char *variable);

/* Tells rocreg that records are missing: an errno or a FAILURE_ value. Safe in a signal handler. */
void session_fail(int failure);
void session_count_runtime(void);

/* The writer builds paths on stacks that may be small. */
#define SESSION_FOLDER_SIZE 1024

/* For the writer, while it owns a lane. */
const char *session_folder(void);
const struct stream_header *session_stream_template(void);
uint32_t session_next_stream(void);
