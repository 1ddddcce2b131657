#include "shim/attach/listener.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/attach-protocol.h"
#include "base/macro.h"
#include "base/reasons.h"
#include "shim/attach/worker.h"

/* AMD's attacher looks for a thread of this name, and calls us on it. */
#define PARKED_THREAD_NAME "rocp-bg-attach"

enum {
	BACKLOG = 16
};

static struct channel listener;
static bool started;

bool attach_is_opted_in(const struct settings *settings)
{
	return settings_flag(settings, SETTING_TOOL_ATTACH,
			     ATTACH_BY_DEFAULT && !getauxval(AT_SECURE));
}

static bool start_listening(void)
{
	struct sockaddr_un address;
	uint64_t random = 0;
	char name[64];

	/* Nobody can take a name that they cannot guess. Attachers find it in /proc/PID/net/unix.
	 */
	if (getrandom(&random, sizeof(random), GRND_NONBLOCK) < 0)
		random = (uintptr_t)&address;
	snprintf(name, sizeof(name), ATTACH_LISTENER_PREFIX "%d-%016" PRIx64, (int)getpid(),
		 random);
	if (!channel_open(&listener, NULL))
		return false;
	if (bind(listener.fd, (struct sockaddr *)&address, attach_address(&address, name)) == 0 &&
	    listen(listener.fd, BACKLOG) == 0)
		return true;
	channel_close(&listener);
	return false;
}

/* The first thread lingers as a zombie, which has no executable. A process must be able to end. */
static bool is_last_thread(void)
{
	struct stat threads;

	return access("/proc/self/exe", F_OK) != 0 && errno == ENOENT &&
	       stat("/proc/self/task", &threads) == 0 && threads.st_nlink == 2 + 2;
}

static void *park(UNUSED void *data)
{
	int ready;

	thread_settle_in(PARKED_THREAD_NAME);
	while ((ready = channel_wait(&listener)) != 0 || !is_last_thread()) {
		if (ready > 0)
			worker_start_for_listener(&listener);
		if (ready >= 0)
			continue;
		/* The host has closed every descriptor, as daemons do. Let it reopen 0 to 2 first.
		 */
		channel_close(&listener);
		do
			channel_back_off();
		while (!start_listening());
	}
	return NULL;
}

void listener_start(void)
{
	int saved_errno = errno;

	if (__atomic_exchange_n(&started, true, __ATOMIC_RELAXED))
		return;
	if (!start_listening()) {
		reason_record(REASON_NOT_LISTENING, 0, strerror(errno), NULL, NULL);
	} else if (!thread_start_quietly(park, NULL)) {
		channel_close(&listener);
		reason_record(REASON_NOT_LISTENING, 0, "no thread could be started", NULL, NULL);
	} else {
		reason_record(REASON_LISTENING, 0, NULL, NULL, NULL);
	}
	errno = saved_errno;
}

void listener_after_fork(void)
{
	if (__atomic_exchange_n(&started, false, __ATOMIC_RELAXED))
		listener_start();
}
