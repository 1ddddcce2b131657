/* Borrows one thread of the target for a moment, to have it start a worker in the shim. */
#pragma once

#include "attach/assess.h"

/*
 * Call it on a thread that ends right afterwards: the kernel then lets go of any tracee that was
 * too slow to stop, which nothing else can do.
 */
bool borrow_thread(const struct attach_target *target, uint64_t token, uint64_t secret,
		   GError **error);
