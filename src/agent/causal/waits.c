/* The functions through which threads wait for and wake each other. */
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/causal/savings.h"
#include "agent/imports.h"
#include "base/macro.h"

/* A thread runs this soon after the write that wakes it. */
#define DESCRIPTOR_WAKE_NS 500000
#define TIMEOUT_EXTENSIONS 16

/* All of these take six integers or pointers at most, so one signature passes any of them on. */
#define PARAMETERS long a, long b, long c, long d, long e, long f
#define ARGUMENTS a, b, c, d, e, f
typedef long call_t(PARAMETERS);

/* It may wake another thread, or its result depends on who comes first. */
static long wake(call_t *call, PARAMETERS)
{
	delays_settle();
	return call(ARGUMENTS);
}

static long wait_while(enum activity activity, bool may_time_out, call_t *call, PARAMETERS)
{
	struct wait begun = delays_wait_begin(activity);
	long result = call(ARGUMENTS);

	delays_wait_end(begun, !may_time_out || (int)result == 0);
	return result;
}

static long block(call_t *call, PARAMETERS)
{
	return wait_while(ACTIVITY_WAITING, false, call, ARGUMENTS);
}

/* Most locks are free, and then nobody needs the time. */
static long mutex_lock(call_t *call, PARAMETERS)
{
	delays_settle();

	int result = pthread_mutex_trylock((pthread_mutex_t *)a);
	return result == EBUSY ? block(call, ARGUMENTS) : result;
}

static long spin(call_t *call, PARAMETERS)
{
	return wait_while(ACTIVITY_SPINNING, false, call, ARGUMENTS);
}

/* Any result but 0 means that the clock or a signal ended the wait. */
static long timed(call_t *call, PARAMETERS)
{
	return wait_while(ACTIVITY_WAITING, true, call, ARGUMENTS);
}

/* The clock is not held back, so a sleeper has all of its delay still to pay. */
static long doze(call_t *call, PARAMETERS)
{
	struct wait begun = delays_wait_begin(ACTIVITY_WAITING);
	long result = call(ARGUMENTS);

	delays_wait_end(begun, false);
	return result;
}

/* Not as one count: a deadline may lie centuries ahead. */
static struct timespec timespec_after(const struct timespec *time, uint64_t nanoseconds)
{
	struct timespec later = timespec_of((uint64_t)time->tv_nsec + nanoseconds);

	later.tv_sec += time->tv_sec;
	return later;
}

static long condition_call(call_t *call, long condition, long mutex, const long *clock,
			   const struct timespec *deadline)
{
	return clock ? call(condition, mutex, *clock, (long)deadline, 0, 0)
		     : call(condition, mutex, (long)deadline, 0, 0, 0);
}

/* Paying after a time-out would hold the mutex meanwhile, so the wait goes on for that long. */
static long condition_wait_until(call_t *call, long condition, long mutex, const long *clock,
				 const struct timespec *deadline)
{
	struct wait begun = delays_wait_begin(ACTIVITY_WAITING);
	long result = condition_call(call, condition, mutex, clock, deadline);
	uint64_t extension = 0;

	for (int i = 0; (int)result == ETIMEDOUT && i < TIMEOUT_EXTENSIONS; i++) {
		uint64_t debt = delays_owed(), start = board_time();

		if (debt == 0)
			break;
		extension += debt;

		struct timespec later = timespec_after(deadline, extension);
		result = condition_call(call, condition, mutex, clock, &later);
		account.delay += board_time() - start;
	}
	delays_wait_end(begun, (int)result == 0);
	return result;
}

static long condition_timed(call_t *call, long a, long b, long c, UNUSED long d, UNUSED long e,
			    UNUSED long f)
{
	return condition_wait_until(call, a, b, NULL, (const struct timespec *)c);
}

static long condition_clock(call_t *call, long a, long b, long c, long d, UNUSED long e,
			    UNUSED long f)
{
	return condition_wait_until(call, a, b, &c, (const struct timespec *)d);
}

static long signal_send(call_t *call, PARAMETERS)
{
	delays_settle();
	STORE(causal_board->last_wake[CHANNEL_SIGNAL], board_time());
	return call(ARGUMENTS);
}

/* A timer or an outsider may send the signal, and then the wait was as good as a sleep. */
static long signal_wait(call_t *call, PARAMETERS)
{
	struct wait begun = delays_wait_begin(ACTIVITY_WAITING);
	long result = call(ARGUMENTS);
	bool timed_out = (int)result < 0 && errno == EAGAIN;

	delays_wait_end(begun,
			!timed_out && LOAD(causal_board->last_wake[CHANNEL_SIGNAL]) > begun.time);
	return result;
}

/* Disks and devices wait for no thread. */
static enum channel channel_of(int fd)
{
	int saved_errno = errno;
	struct statx file;
	/* fstat would ask a network file system's server. */
	bool is_known = syscall(SYS_statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
				STATX_TYPE | STATX_INO, &file) == 0;
	bool is_open = fd >= 0 && (is_known || errno != EBADF);

	errno = saved_errno;
	if (!is_open)
		return CHANNEL_NONE;
	/* Where a container refuses statx, all descriptors share a channel, as sockets do. */
	if (!is_known || S_ISSOCK(file.stx_mode))
		return CHANNEL_SOCKET;
	if (S_ISFIFO(file.stx_mode))
		return CHANNEL_FIRST_PIPE + (int)(file.stx_ino % CHANNELS_OF_A_KIND);
	/* Events and timers have no type and share one inode, so only their numbers differ. */
	if ((file.stx_mode & S_IFMT) == 0)
		return CHANNEL_FIRST_EVENT + fd % CHANNELS_OF_A_KIND;
	return CHANNEL_NONE;
}

static bool has_just_woken(enum channel channel, struct wait begun)
{
	uint64_t time = LOAD(causal_board->last_wake[channel]);

	return time > begun.time && board_time() - time < DESCRIPTOR_WAKE_NS;
}

/* Either end of a pipe or socket may wait for the other, or for the world outside. */
static long transfer(call_t *call, PARAMETERS)
{
	enum channel channel = channel_of((int)a);

	if (channel == CHANNEL_NONE)
		return doze(call, ARGUMENTS);

	struct wait begun = delays_wait_begin(ACTIVITY_WAITING);

	STORE(causal_board->last_wake[channel], begun.time);
	STORE(causal_board->last_wake[CHANNEL_DESCRIPTOR], begun.time);

	long result = call(ARGUMENTS);
	bool timed_out = (int)result < 0 && errno == EAGAIN;

	delays_wait_end(begun, !timed_out && (has_just_woken(channel, begun) ||
					      has_just_woken(CHANNEL_EXIT, begun)));
	return result;
}

/* With nothing ready, the time has run out. */
static long watch(call_t *call, PARAMETERS)
{
	struct wait begun = delays_wait_begin(ACTIVITY_WAITING);
	long result = call(ARGUMENTS);

	delays_wait_end(begun, (int)result > 0 && (has_just_woken(CHANNEL_DESCRIPTOR, begun) ||
						   has_just_woken(CHANNEL_EXIT, begun)));
	return result;
}

/* clang-format off */
#define WRAPPED(X) \
	X(mutex_lock, pthread_mutex_lock) X(timed, pthread_mutex_timedlock) \
	X(timed, pthread_mutex_clocklock) X(wake, pthread_mutex_trylock) \
	X(wake, pthread_mutex_unlock) \
	X(block, pthread_cond_wait) X(condition_timed, pthread_cond_timedwait) \
	X(condition_clock, pthread_cond_clockwait) X(wake, pthread_cond_signal) \
	X(wake, pthread_cond_broadcast) \
	X(block, pthread_barrier_wait) \
	X(block, pthread_rwlock_rdlock) X(block, pthread_rwlock_wrlock) \
	X(timed, pthread_rwlock_timedrdlock) X(timed, pthread_rwlock_timedwrlock) \
	X(timed, pthread_rwlock_clockrdlock) X(timed, pthread_rwlock_clockwrlock) \
	X(wake, pthread_rwlock_tryrdlock) X(wake, pthread_rwlock_trywrlock) \
	X(wake, pthread_rwlock_unlock) \
	X(spin, pthread_spin_lock) X(wake, pthread_spin_trylock) X(wake, pthread_spin_unlock) \
	X(timed, sem_wait) X(timed, sem_timedwait) X(timed, sem_clockwait) X(wake, sem_trywait) \
	X(wake, sem_post) \
	X(block, pthread_join) X(timed, pthread_timedjoin_np) X(timed, pthread_clockjoin_np) \
	X(wake, pthread_cancel) \
	X(block, mtx_lock) X(timed, mtx_timedlock) X(wake, mtx_trylock) X(wake, mtx_unlock) \
	X(block, cnd_wait) X(timed, cnd_timedwait) X(wake, cnd_signal) X(wake, cnd_broadcast) \
	X(block, thrd_join) \
	X(block, wait) X(block, waitpid) X(block, waitid) X(block, wait3) X(block, wait4) \
	X(block, system) X(block, pclose) X(wake, _exit) \
	X(doze, sleep) X(doze, usleep) X(doze, nanosleep) X(doze, clock_nanosleep) \
	X(doze, thrd_sleep) \
	X(signal_wait, sigwait) X(signal_wait, sigwaitinfo) X(signal_wait, sigtimedwait) \
	X(signal_wait, sigsuspend) X(signal_wait, pause) \
	X(signal_send, kill) X(signal_send, killpg) X(signal_send, tgkill) \
	X(signal_send, sigqueue) X(signal_send, pthread_kill) X(signal_send, pthread_sigqueue) \
	X(transfer, read) X(transfer, readv) X(transfer, __read_chk) X(transfer, recv) \
	X(transfer, __recv_chk) X(transfer, recvfrom) X(transfer, recvmsg) \
	X(transfer, eventfd_read) X(transfer, write) X(transfer, writev) X(transfer, send) \
	X(transfer, sendto) X(transfer, sendmsg) X(transfer, eventfd_write) \
	X(transfer, close) X(transfer, shutdown) \
	X(watch, poll) X(watch, __poll_chk) X(watch, ppoll) X(watch, select) X(watch, pselect) \
	X(watch, epoll_wait) X(watch, epoll_pwait) \
	X(block, GOMP_barrier) X(block, GOMP_loop_end) X(block, GOMP_sections_end) \
	X(block, GOMP_single_copy_start) X(wake, GOMP_single_copy_end) \
	X(block, GOMP_critical_start) X(wake, GOMP_critical_end) \
	X(block, GOMP_critical_name_start) X(wake, GOMP_critical_name_end) \
	X(block, GOMP_ordered_start) X(block, GOMP_taskwait) X(block, GOMP_taskgroup_end) \
	X(block, omp_set_lock) X(wake, omp_unset_lock) \
	X(block, __kmpc_barrier) X(block, __kmpc_critical) X(wake, __kmpc_end_critical) \
	X(wake, __kmpc_for_static_fini)
/* clang-format on */

#define DEFINE_WRAPPER(treatment, name)                            \
	static call_t *real_##name;                                \
	static long wrapped_##name(PARAMETERS)                     \
	{                                                          \
		leg_end();                                         \
		long result = treatment(real_##name, ARGUMENTS);   \
		leg_begin((uintptr_t)__builtin_return_address(0)); \
		return result;                                     \
	}
WRAPPED(DEFINE_WRAPPER)

/* C++ atomics and futures, and Rust's locks, reach futexes this way. */
static long (*real_syscall)(long number, PARAMETERS);

static long futex(PARAMETERS)
{
	return real_syscall(SYS_futex, ARGUMENTS);
}

static long wrapped_syscall(long number, PARAMETERS)
{
	int operation = (int)b & FUTEX_CMD_MASK;
	bool waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET ||
		     operation == FUTEX_LOCK_PI;

	if (number != SYS_futex)
		return real_syscall(number, ARGUMENTS);
	leg_end();

	long result = waits ? timed(futex, ARGUMENTS) : wake(futex, ARGUMENTS);
	leg_begin((uintptr_t)__builtin_return_address(0));
	return result;
}

void waits_wrap(void)
{
#define LIST_WRAPPER(treatment, name) { #name, (function_t)wrapped_##name, &real_##name },
	static const struct import imports[] = { LIST_WRAPPER(, syscall) WRAPPED(LIST_WRAPPER) };

	imports_wrap(imports, ARRAY_SIZE(imports));
}
