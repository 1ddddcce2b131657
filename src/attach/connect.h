/* Gets a connection to a worker in the target's shim, by either route. */
#pragma once

#include "attach/assess.h"

struct connection {
	int fd;
	uint64_t secret; /* for the request */
};

bool connection_open(struct connection *connection, struct attach_target *target, GError **error);

/* Waits for input on `fd`. Fails if `seconds` pass (0: no limit), or process `pid` stops or ends.
 */
bool connection_await(int fd, int pid, int seconds, GError **error);
