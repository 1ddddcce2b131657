/* Signal masks as the kernel has them: libc's functions leave out the signals that it reserves. */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* As sigprocmask(). Returns the mask before the call. */
static inline uint64_t signal_mask_change(int how, uint64_t mask)
{
	uint64_t before = 0;

	syscall(SYS_rt_sigprocmask, how, &mask, &before, sizeof(mask));
	return before;
}
