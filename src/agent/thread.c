#include "agent/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/record.h"
#include "base/memory.h"
#include "base/thread-id.h"

#define WRITER_POLL_NS 100000
#define WRITER_POLLS 10000
#define KEYS_IN_THREAD 32
#define SIGNAL_FRAME_MIN 1024 /* the red zone and the saved registers take more */

THREAD_LOCAL struct thread *thread_state;
THREAD_LOCAL bool thread_is_in_sampler;

static struct thread *threads; /* only ever grows, at the front */
static struct free_list free_threads;
static pthread_key_t ending_key;

static struct thread *threads_first(void)
{
	return __atomic_load_n(&threads, __ATOMIC_ACQUIRE);
}

static pid_t thread_id(const struct thread *thread)
{
	return __atomic_load_n(&thread->tid, __ATOMIC_RELAXED);
}

static struct thread *thread_claim(pid_t tid)
{
	struct thread *thread = (struct thread *)free_list_take(&free_threads);

	if (thread) {
		__atomic_store_n(&thread->tid, tid, __ATOMIC_RELAXED);
		return thread;
	}
	thread = memory_map(sizeof(*thread));
	if (!thread)
		return NULL;
	thread->tid = tid;
	thread->next = threads_first();
	while (!__atomic_compare_exchange_n(&threads, &thread->next, thread, true, __ATOMIC_SEQ_CST,
					    __ATOMIC_ACQUIRE))
		;
	return thread;
}

static void thread_free(struct thread *thread)
{
	for (struct lane *lane = thread->lanes; lane < thread->lanes + THREAD_LANES; lane++) {
		lane->session = 0;
		lane_release(lane);
	}
	__atomic_store_n(&thread->tid, 0, __ATOMIC_RELAXED);
	free_list_put(&free_threads, &thread->as_free);
}

/* glibc allocates for later keys, and the sampler may have interrupted the allocator. */
static void thread_watch_ending(struct thread *thread)
{
	if (ending_key < KEYS_IN_THREAD || !thread_is_in_sampler)
		pthread_setspecific(ending_key, thread);
}

struct thread *thread_self(void)
{
	if (thread_state)
		return thread_state;

	int saved_errno = errno;
	struct thread *thread = thread_claim(own_thread_id());
	struct thread *none = NULL;

	if (!thread)
		session_fail(ENOMEM);
	else if (__atomic_compare_exchange_n(&thread_state, &none, thread, false, __ATOMIC_RELAXED,
					     __ATOMIC_RELAXED))
		thread_watch_ending(thread);
	else
		thread_free(thread); /* a signal handler was quicker */
	errno = saved_errno;
	return thread_state;
}

void thread_retake_lane(struct lane *lane, const void *stack_address)
{
	/* An owner here was left by a handler's longjmp, at any point of its work: start afresh. */
	if (lane_is_owned(lane))
		lane->session = 0;
	lane_own(lane, stack_address);
}

/* A signal handler runs well below the code that it interrupts, or else on the alternate stack. */
static bool lane_owner_is_alive(const struct lane *lane, const void *stack_address)
{
	stack_t alternate;

	return thread_is_in_sampler || (uintptr_t)stack_address + SIGNAL_FRAME_MIN < lane->owner ||
	       (sigaltstack(NULL, &alternate) == 0 && (alternate.ss_flags & SS_ONSTACK));
}

struct lane *thread_take_lane(const void *stack_address)
{
	struct thread *thread = session_number() != 0 ? thread_self() : NULL;

	if (!thread)
		return NULL;
	for (struct lane *lane = thread->lanes; lane < thread->lanes + THREAD_LANES; lane++) {
		if (lane_is_owned(lane) && lane_owner_is_alive(lane, stack_address))
			continue;
		thread_retake_lane(lane, stack_address);
		if (lane_is_current(lane) || lane_prepare(lane, thread->tid))
			return lane;
		lane_release(lane);
		return NULL;
	}
	session_fail(FAILURE_NESTED_SIGNALS);
	return NULL;
}

static void thread_record_name(uint64_t tid)
{
	char path[64];
	char name[32];

	snprintf(path, sizeof(path), "/proc/self/task/%d/comm", (int)tid);
	int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	long length = syscall(SYS_read, fd, name, sizeof(name));
	syscall(SYS_close, fd);
	if (length <= 0)
		return;
	name[length - 1] = '\0';
	record_text(RECORD_THREAD_NAME, &tid, name);
}

/* Threads are often named after their first record. */
void threads_record_names(void)
{
	for (struct thread *thread = threads_first(); thread; thread = thread->next) {
		pid_t tid = thread_id(thread);

		if (tid != 0 && __atomic_load_n(&thread->lanes[0].stream_session,
						__ATOMIC_RELAXED) == session_number())
			thread_record_name((uint64_t)tid);
	}
}

/* Not on the stack: AddressSanitizer leaves that poisoned in a thread that was cancelled. */
static void thread_record_own_name(pid_t own_tid)
{
	static THREAD_LOCAL uint64_t tid;
	static THREAD_LOCAL char name[16];

	tid = (uint64_t)own_tid;
	syscall(SYS_prctl, PR_GET_NAME, name);
	record_text(RECORD_THREAD_NAME, &tid, name);
}

static void thread_ending(void *data)
{
	struct thread *thread = data;

	session_thread_ending();
	if (lane_is_current(&thread->lanes[0]))
		thread_record_own_name(thread->tid);
	thread_state = NULL;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	thread_free(thread);
}

void threads_init(void)
{
	pthread_key_create(&ending_key, thread_ending);
}

void threads_forked(void)
{
	free_threads = (struct free_list){ 0 };
	for (struct thread *thread = threads; thread; thread = thread->next) {
		if (thread == thread_state) {
			thread->tid = own_thread_id();
		} else {
			thread_free(thread);
			/* Its thread may have been halfway through a push or pop. */
			for (size_t i = 0; i < THREAD_LANES; i++)
				thread->lanes[i].calls.innermost = NULL;
		}
		/* Streams are not mapped in a child. */
		for (size_t i = 0; i < THREAD_LANES; i++)
			thread->lanes[i].stream_session = 0;
	}
}

/* After this, each thread either shows that it owns a lane or has seen that the session is over. */
static bool threads_barrier(void)
{
	return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0) == 0 &&
	       syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0) == 0;
}

static bool lane_wait_idle(const struct lane *lane, unsigned *polls_left)
{
	while (lane_is_owned(lane)) {
		if (*polls_left == 0)
			return false;
		--*polls_left;
		nanosleep(&(struct timespec){ .tv_nsec = WRITER_POLL_NS }, NULL);
	}
	return true;
}

void threads_close_streams(uint32_t session)
{
	bool ordered = threads_barrier();
	unsigned polls_left = WRITER_POLLS;

	for (struct thread *thread = threads_first(); thread; thread = thread->next) {
		for (struct lane *lane = thread->lanes; lane < thread->lanes + THREAD_LANES;
		     lane++) {
			bool idle = lane_wait_idle(lane, &polls_left);

			if (lane->stream_session == session)
				stream_file_close(&lane->stream, ordered && idle);
		}
	}
}
