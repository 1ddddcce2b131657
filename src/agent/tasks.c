#include "agent/tasks.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>

#include "agent/free-list.h"
#include "agent/hidden-signal.h"
#include "agent/imports.h"
#include "agent/record.h"
#include "agent/thread.h"
#include "base/hash.h"
#include "base/macro.h"
#include "base/memory.h"
#include "base/signal-mask.h"
#include "base/thread-id.h"

#define CHUNK_ENTRIES 32
#define BUCKET_BITS 12

enum phase {
	PHASE_FREE,
	PHASE_CREATING, /* belongs to the creator, then to the new thread */
	PHASE_RUNNING,
};

struct entry {
	struct free_node as_free;
	struct task task;
	struct entry *next, *next_in_bucket;
	enum phase phase;
	uint32_t session;
	void *argument;
	_Alignas(max_align_t) char state[TASK_STATE_SIZE];
};

/* What a thread has to get back once it lets go of the lock. */
struct hold {
	uint64_t mask;
	int cancel_state;
	int error;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct task_observer *observer;
static uint32_t session; /* the one that the running tasks belong to, or 0 */
static pid_t process;
static pthread_key_t ending_key;

/* Only ever grows, at the front. Not from malloc, which would give each thread an arena. */
static struct entry *entries;
static struct free_list free_entries;

/* The running ones, by thread ID. They change under the lock, but signal handlers read them. */
static struct entry *buckets[1 << BUCKET_BITS];

static THREAD_LOCAL struct entry *own_entry;
static THREAD_LOCAL uint32_t own_session; /* the one that `own_entry` is right for */
static THREAD_LOCAL bool children_unsampled;

static int (*real_pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
static int (*real_thrd_create)(thrd_t *, thrd_start_t, void *);

EXPORT int rocreg_set_new_threads_sampled(int on);

int rocreg_set_new_threads_sampled(int on)
{
	int before = !children_unsampled;

	children_unsampled = !on;
	return before;
}

static struct hold lock_take(void)
{
	struct hold hold = { .error = errno };

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &hold.cancel_state);
	hold.mask = signal_mask_change(SIG_BLOCK, UINT64_MAX);
	pthread_mutex_lock(&lock);
	return hold;
}

static void lock_release(struct hold hold)
{
	pthread_mutex_unlock(&lock);
	signal_mask_change(SIG_SETMASK, hold.mask);
	pthread_setcancelstate(hold.cancel_state, NULL);
	errno = hold.error;
}

/* 0 also in a forked child that does not record, where the lock may be held for good. */
static uint32_t session_running(void)
{
	uint32_t number = __atomic_load_n(&session, __ATOMIC_ACQUIRE);

	return number == session_number() ? number : 0;
}

static struct entry *entries_first(void)
{
	return __atomic_load_n(&entries, __ATOMIC_ACQUIRE);
}

static void entries_add(struct entry *chunk)
{
	struct entry *last = &chunk[CHUNK_ENTRIES - 1];

	for (struct entry *entry = chunk; entry < last; entry++)
		entry->next = entry + 1;
	last->next = entries_first();
	while (!__atomic_compare_exchange_n(&entries, &last->next, chunk, true, __ATOMIC_ACQ_REL,
					    __ATOMIC_ACQUIRE))
		;
}

static enum phase entry_phase(const struct entry *entry)
{
	return __atomic_load_n(&entry->phase, __ATOMIC_ACQUIRE);
}

static void entry_set_phase(struct entry *entry, enum phase phase)
{
	__atomic_store_n(&entry->phase, phase, __ATOMIC_RELEASE);
}

static struct entry *entry_claim(void)
{
	struct entry *entry = (struct entry *)free_list_take(&free_entries);

	if (!entry && (entry = memory_map(CHUNK_ENTRIES * sizeof(*entry)))) {
		entries_add(entry);
		for (size_t i = 1; i < CHUNK_ENTRIES; i++)
			free_list_put(&free_entries, &entry[i].as_free);
	}
	if (entry)
		entry_set_phase(entry, PHASE_CREATING);
	return entry;
}

static struct entry *entry_new(void)
{
	uint32_t number = session_running();
	struct entry *entry = number ? entry_claim() : NULL;

	if (!entry)
		return NULL;
	memset(entry->state, 0, sizeof(entry->state));
	entry->session = number;
	entry->task.parent = 0;
	entry->task.routine = 0;
	entry->task.sampled = true;
	entry->task.adopted = false;
	entry->task.state = entry->state;
	return entry;
}

static struct entry **bucket_of(pid_t tid)
{
	return &buckets[hash_word((uint64_t)tid, BUCKET_BITS)];
}

/* Without the lock this can miss, while another thread of the same bucket ends. */
static struct entry *entry_find(pid_t tid)
{
	struct entry *entry = __atomic_load_n(bucket_of(tid), __ATOMIC_ACQUIRE);

	while (entry && (entry_phase(entry) != PHASE_RUNNING ||
			 __atomic_load_n(&entry->task.tid, __ATOMIC_RELAXED) != tid))
		entry = __atomic_load_n(&entry->next_in_bucket, __ATOMIC_ACQUIRE);
	return entry;
}

static void entry_free(struct entry *entry)
{
	entry_set_phase(entry, PHASE_FREE);
	free_list_put(&free_entries, &entry->as_free);
}

static void entry_end(struct entry *entry)
{
	struct entry **link = bucket_of(entry->task.tid);

	if (observer->ended)
		observer->ended(&entry->task);
	while (*link != entry)
		link = &(*link)->next_in_bucket;
	__atomic_store_n(link, entry->next_in_bucket, __ATOMIC_RELEASE);
	entry_free(entry);
}

static void entry_start(struct entry *entry, pid_t tid)
{
	/* The thread was adopted on its way here, or has the ID of an adopted one that is gone. */
	struct entry *earlier = entry_find(tid);

	if (earlier)
		entry_end(earlier);
	__atomic_store_n(&entry->task.tid, tid, __ATOMIC_RELAXED);
	__atomic_store_n(&entry->next_in_bucket, *bucket_of(tid), __ATOMIC_RELEASE);
	entry_set_phase(entry, PHASE_RUNNING);
	__atomic_store_n(bucket_of(tid), entry, __ATOMIC_RELEASE);
	if (observer->started)
		observer->started(&entry->task);
}

static void own_entry_set(struct entry *entry, uint32_t number)
{
	own_entry = entry;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	own_session = number;
}

static void entry_start_here(struct entry *entry)
{
	own_entry_set(entry, entry->session);
	pthread_setspecific(ending_key, entry);
	entry_start(entry, own_thread_id());
}

struct task *task_self(void)
{
	uint32_t number = session_running();

	if (number == 0)
		return NULL;
	if (own_session != number) {
		struct entry *adopted = entry_find(own_thread_id());

		if (!adopted)
			return NULL;
		own_entry_set(adopted, number);
	}
	return own_entry ? &own_entry->task : NULL;
}

/* glibc calls the destructors of keys however a thread ends. */
static void thread_ending(void *entry)
{
	if (session_running() == 0)
		return;

	const struct task_observer *current = __atomic_load_n(&observer, __ATOMIC_RELAXED);
	if (current->ending && task_self())
		current->ending(task_self());

	struct hold hold = lock_take();
	if (own_session == session && own_entry == entry) {
		entry_end(entry);
		own_entry = NULL;
	}
	lock_release(hold);
}

/* Returns the routine. */
static uintptr_t thread_begin(struct entry *entry, void **argument)
{
	uintptr_t routine = entry->task.routine;
	uint64_t parent = entry->task.parent;

	*argument = entry->argument;
	hidden_signal_reclaim();

	if (entry->session == session_running())
		record_write(RECORD_THREAD_PARENT, &parent, sizeof(parent));

	struct hold hold = lock_take();
	if (entry->session == session)
		entry_start_here(entry);
	else
		entry_free(entry);
	lock_release(hold);
	return routine;
}

static void *pthread_begin(void *entry)
{
	void *argument;
	uintptr_t routine = thread_begin(entry, &argument);

	return ((void *(*)(void *))routine)(argument);
}

static int thrd_begin(void *entry)
{
	void *argument;
	uintptr_t routine = thread_begin(entry, &argument);

	return ((thrd_start_t)routine)(argument);
}

/* Null: create the thread as it is. */
static struct entry *creation_begin(uintptr_t routine, void *argument)
{
	int saved_errno = errno;
	struct entry *entry = entry_new();

	if (entry) {
		const struct task_observer *current = __atomic_load_n(&observer, __ATOMIC_RELAXED);

		entry->argument = argument;
		entry->task.routine = routine;
		entry->task.parent = own_thread_id();
		entry->task.sampled = !children_unsampled;
		if (current->creating)
			current->creating(&entry->task);
	}
	errno = saved_errno;
	return entry;
}

static int creation_end(struct entry *entry, int result)
{
	if (entry && result != 0)
		entry_free(entry);
	hidden_signal_reclaim();
	return result;
}

static int wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			       void *(*routine)(void *), void *argument)
{
	struct entry *entry = creation_begin((uintptr_t)routine, argument);

	return creation_end(entry,
			    real_pthread_create(thread, attributes, entry ? pthread_begin : routine,
						entry ? entry : argument));
}

static int wrap_thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
	struct entry *entry = creation_begin((uintptr_t)routine, argument);

	return creation_end(entry, real_thrd_create(thread, entry ? thrd_begin : routine,
						    entry ? entry : argument));
}

static void adopt_others(void)
{
	DIR *listing = opendir("/proc/self/task");
	const struct dirent *file;

	while (listing && (file = readdir(listing))) {
		pid_t tid = (pid_t)strtol(file->d_name, NULL, 10);
		struct hold hold = lock_take();
		struct entry *entry = tid > 0 && !entry_find(tid) ? entry_new() : NULL;

		if (entry) {
			entry->task.adopted = true;
			entry_start(entry, tid);
		}
		lock_release(hold);
	}
	if (listing)
		closedir(listing);
}

static void session_begin(const struct task_observer *wanted)
{
	struct hold hold = lock_take();

	process = getpid();
	__atomic_store_n(&observer, wanted, __ATOMIC_RELAXED);
	__atomic_store_n(&session, session_number(), __ATOMIC_RELEASE);

	struct entry *entry = entry_new();
	if (entry)
		entry_start_here(entry);
	lock_release(hold);
}

void tasks_start(const struct task_observer *wanted)
{
	static const struct import imports[] = {
		{ "pthread_create", (function_t)wrap_pthread_create, &real_pthread_create },
		{ "thrd_create", (function_t)wrap_thrd_create, &real_thrd_create },
	};
	static const struct task_observer nobody;

	if (!observer)
		pthread_key_create(&ending_key, thread_ending);
	session_begin(wanted ? wanted : &nobody);
	imports_wrap(imports, ARRAY_SIZE(imports));
	if (wanted)
		adopt_others();
}

/* Other threads may have been in the middle of anything. */
static void parents_tasks_forget(void)
{
	pthread_mutex_init(&lock, NULL);

	struct hold hold = lock_take();

	free_entries = (struct free_list){ 0 };
	for (struct entry *entry = entries_first(); entry; entry = entry->next) {
		if (entry_phase(entry) == PHASE_RUNNING && observer->forgotten)
			observer->forgotten(&entry->task);
		*bucket_of(entry->task.tid) = NULL;
		entry_free(entry);
	}
	__atomic_store_n(&session, 0, __ATOMIC_RELEASE);
	lock_release(hold);
}

void tasks_stop(void)
{
	if (process != getpid()) {
		parents_tasks_forget();
		return;
	}

	struct hold hold = lock_take();

	for (struct entry *entry = entries_first(); entry; entry = entry->next) {
		if (entry_phase(entry) == PHASE_RUNNING)
			entry_end(entry);
	}
	__atomic_store_n(&session, 0, __ATOMIC_RELEASE);
	lock_release(hold);
}

void tasks_forked(void)
{
	parents_tasks_forget();
	session_begin(observer);
}
