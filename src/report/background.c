#include "report/background.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"

void background_start(struct background *background, const char *name, GThreadFunc work, void *data)
{
	sigset_t all, before;

	/* Without the descriptor, the last rest is only not cut short. */
	*background = (struct background){ .stop = eventfd(0, EFD_CLOEXEC) };

	/* Signals are for the thread that passes them on to the program. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	background->thread = g_thread_new(name, work, data);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool background_is_stopping(const struct background *background)
{
	return __atomic_load_n(&background->is_stopping, __ATOMIC_ACQUIRE);
}

bool background_rest(const struct background *background, uint64_t nanoseconds)
{
	const struct timespec pause = timespec_of(nanoseconds);

	ppoll(&(struct pollfd){ .fd = background->stop, .events = POLLIN }, 1, &pause, NULL);
	return !background_is_stopping(background);
}

void background_stop(struct background *background)
{
	if (!background->thread)
		return;
	__atomic_store_n(&background->is_stopping, true, __ATOMIC_RELEASE);
	eventfd_write(background->stop, 1);
	g_thread_join(g_steal_pointer(&background->thread));
	close(background->stop);
}
