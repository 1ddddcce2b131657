/* The thread that serves one attacher, from its request until it detaches or dies. */
#pragma once

#include <stdint.h>

#include "shim/attach/channel.h"

/* Takes a connection off `listener`. */
void worker_start_for_listener(const struct channel *listener);

/* Does the least that it can, for it runs on a borrowed thread. */
void worker_start_for_borrower(uint64_t token, uint64_t secret);

/* Starts a detached thread that takes none of the host's signals. */
bool thread_start_quietly(void *(*routine)(void *), void *argument);
