#include "attach/safe-point.h"

#include <linux/futex.h>
#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

/* AMDKFD_IOC_WAIT_EVENTS without its size and direction: how HSA's threads wait for the GPU. */
enum {
	KFD_WAIT_EVENTS = 'K' << 8 | 0x0c
};

enum {
	KMSG_MINOR = 11
};

static enum thread_fitness futex_fitness(const struct syscall *call)
{
	int operation = (int)call->arguments[1] & FUTEX_CMD_MASK;

	/* libc's own locks wait for the value 2, and who waits for one may hold another. */
	if (operation == FUTEX_WAIT)
		return (int)call->arguments[2] == 2 ? THREAD_UNFIT : THREAD_WAITS;
	return operation == FUTEX_WAIT_BITSET ? THREAD_WAITS : THREAD_UNFIT;
}

enum thread_fitness syscall_fitness(const struct syscall *call)
{
	switch (call->number) {
	case SYS_accept:
	case SYS_accept4:
	case SYS_clock_nanosleep:
	case SYS_flock:
	case SYS_msgrcv:
	case SYS_nanosleep:
	case SYS_pause:
	case SYS_poll:
	case SYS_ppoll:
	case SYS_pselect6:
	case SYS_read:
	case SYS_readv:
	case SYS_restart_syscall:
	case SYS_rt_sigsuspend:
	case SYS_select:
	case SYS_semop:
	case SYS_wait4:
	case SYS_waitid:
		return THREAD_WAITS;
	case SYS_epoll_pwait:
	case SYS_epoll_wait:
		return (int)call->arguments[3] < 0 ? THREAD_WAITS : THREAD_WAITS_ON_TIMER;
	case SYS_epoll_pwait2:
	case SYS_semtimedop:
		return call->arguments[3] ? THREAD_WAITS_ON_TIMER : THREAD_WAITS;
	case SYS_rt_sigtimedwait:
		return call->arguments[2] ? THREAD_WAITS_ON_TIMER : THREAD_WAITS;
	case SYS_recvfrom:
		return call->arguments[3] & MSG_WAITALL ? THREAD_UNFIT : THREAD_WAITS;
	case SYS_recvmsg:
		return call->arguments[2] & MSG_WAITALL ? THREAD_UNFIT : THREAD_WAITS;
	case SYS_ioctl:
		return (uint16_t)call->arguments[1] == KFD_WAIT_EVENTS ? THREAD_WAITS_ON_TIMER
								       : THREAD_UNFIT;
	case SYS_futex:
		return futex_fitness(call);
	default:
		return THREAD_UNFIT;
	}
}

/* /dev/zero, /dev/urandom and their kin, which fill any request unless a signal is pending. */
static bool is_memory_device(int thread, uint64_t fd)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", thread, (int)fd);
	struct stat file;

	return stat(path, &file) == 0 && S_ISCHR(file.st_mode) &&
	       major(file.st_rdev) == MEM_MAJOR && minor(file.st_rdev) != KMSG_MINOR;
}

bool syscall_may_be_cut(int thread, const struct syscall *call, long moved)
{
	const int waits_for_all = MSG_WAITALL | MSG_PEEK;

	if (moved <= 0)
		return false;
	switch (call->number) {
	case SYS_write:
	case SYS_sendto:
		return (uint64_t)moved < call->arguments[2];
	case SYS_read:
		return (uint64_t)moved < call->arguments[2] &&
		       is_memory_device(thread, call->arguments[0]);
	case SYS_getrandom:
		return (uint64_t)moved < call->arguments[1];
	case SYS_sendfile:
		return (uint64_t)moved < call->arguments[3];
	case SYS_copy_file_range:
		return (uint64_t)moved < call->arguments[4];
	case SYS_recvfrom:
		return (uint64_t)moved < call->arguments[2] &&
		       (call->arguments[3] & waits_for_all) == MSG_WAITALL;
	case SYS_recvmsg:
		return (call->arguments[2] & waits_for_all) == MSG_WAITALL;
	case SYS_writev:
	case SYS_sendmsg:
		return true; /* the stub adds up their pieces */
	default:
		return false;
	}
}

static bool has_robust_list(int thread)
{
	void *head = NULL;
	size_t size;

	return syscall(SYS_get_robust_list, thread, &head, &size) == 0 && head;
}

/* glibc gives each of its threads such a list. One from a bare clone has no state in libc. */
static bool is_unknown_to_libc(const struct attach_target *target, int thread)
{
	return !has_robust_list(thread) && has_robust_list(target->thread);
}

bool caller_is_safe(const struct attach_target *target, uintptr_t address)
{
	return !range_contains(target->loader, (const void *)address) &&
	       !range_contains(target->own_allocator, (const void *)address);
}

enum thread_fitness thread_fitness(const struct attach_target *target, int thread)
{
	struct proc_position position;

	if (proc_read_position(thread, &position) != 0 || is_unknown_to_libc(target, thread))
		return THREAD_UNFIT;
	if (position.is_running)
		return THREAD_RUNS;
	return caller_is_safe(target, position.program_counter) ? syscall_fitness(&position.call)
								: THREAD_UNFIT;
}

bool code_is_safe(const struct attach_target *target, uintptr_t address)
{
	for (guint i = 0; i < target->safe_code->len; i++) {
		if (range_contains(g_array_index(target->safe_code, struct address_range, i),
				   (const void *)address))
			return true;
	}
	return false;
}
