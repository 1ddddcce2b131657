/* The thread that serves one attacher, from its request until it detaches or dies. */
#pragma once

#include <stdint.h>

#include "shim/attach/channel.h"

/* Takes a connection off `listener`. */
void worker_start_for_listener(const struct channel *listener);

/* Does the least that it can, for it runs on a borrowed thread. */
void worker_start_for_borrower(uint64_t token, uint64_t secret);

/* Tells the attacher that the tools are done: its worker may not live to. Hold the guard. */
void worker_confirm_at_exit(void);

/* Starts a thread that takes none of the host's signals. It must call thread_settle_in(). */
bool thread_start_quietly(void *(*routine)(void *), void *argument);

/* Names and detaches the calling thread. */
void thread_settle_in(const char *name);
