#include "base/guard.h"

#include "base/loader-state.h"

/* Not PTHREAD_MUTEX_RECURSIVE: that knows its owner by thread id, which a fork changes. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_t owner;
static unsigned int depth;
static void (*child_handler)(void);

static void set_owner(pthread_t thread)
{
	__atomic_store_n(&owner, thread, __ATOMIC_RELAXED);
}

void guard_lock(void)
{
	pthread_t self = pthread_self();

	if (__atomic_load_n(&owner, __ATOMIC_RELAXED) != self) {
		pthread_mutex_lock(&mutex);
		set_owner(self);
	}
	depth++;
}

void guard_unlock(void)
{
	if (--depth > 0)
		return;
	set_owner(0);
	pthread_mutex_unlock(&mutex);
}

int guard_wait(pthread_cond_t *condition, const struct timespec *deadline)
{
	unsigned int own_depth = depth;
	int error;

	depth = 0;
	set_owner(0);
	error = pthread_cond_timedwait(condition, &mutex, deadline);
	set_owner(pthread_self());
	depth = own_depth;
	return error;
}

void guard_set_child_handler(void (*handler)(void))
{
	child_handler = handler;
}

static void resume_in_child(void)
{
	loader_check_after_fork();
	if (child_handler)
		child_handler();
	guard_unlock();
}

static __attribute__((constructor)) void make_forks_wait(void)
{
	pthread_atfork(guard_lock, guard_unlock, resume_in_child);
}
