/* Finds the signal handlers that a stopped thread is in, by the frames on its stack. */
#pragma once

#include <sys/user.h>

#include "attach/assess.h"

/* Whether the thread may be in a handler that has interrupted unsafe code, such as malloc. */
bool is_in_unsafe_handler(const struct attach_target *target, int thread,
			  const struct user_regs_struct *registers);
