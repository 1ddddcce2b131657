/* The system call that a thread was in when ptrace stopped it. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/user.h>

/* What an interrupted call returns inside the kernel (include/linux/errno.h). */
enum {
	ERESTARTSYS = 512,
	ERESTARTNOHAND = 514,
	ERESTART_RESTARTBLOCK = 516
};

static inline bool is_in_syscall(const struct user_regs_struct *registers)
{
	return (long)registers->orig_rax >= 0;
}

/*
 * epoll_wait and a few others fail after any stop. With this result the kernel restarts them too,
 * unless a signal handler runs. A close has done its work whatever it says.
 */
static inline bool undo_spurious_eintr(struct user_regs_struct *registers)
{
	if (!is_in_syscall(registers) || (long)registers->rax != -EINTR ||
	    registers->orig_rax == SYS_close)
		return false;
	registers->rax = -ERESTARTNOHAND;
	return true;
}
