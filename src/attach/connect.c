#include "attach/connect.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "attach/borrow.h"
#include "base/attach-protocol.h"

enum {
	LOOK_AT_TARGET_MS = 200,
	CALLBACK_PATIENCE_SECONDS = 10,
	BACKLOG = 8
};

bool connection_await(int fd, int pid, int seconds, GError **error)
{
	const gint64 deadline = g_get_monotonic_time() + (gint64)seconds * G_USEC_PER_SEC;
	struct pollfd wanted = { .fd = fd, .events = POLLIN };
	struct proc_status status;

	while (poll(&wanted, 1, LOOK_AT_TARGET_MS) <= 0) {
		int thread = proc_live_thread(pid);

		if (!thread || !proc_read_status(thread, &status))
			return attach_fail(error, NO_PROCESS, "process %d has ended", pid);
		if (status.state == 'T')
			return attach_fail(
				error, FAILED,
				"process %d is stopped; once it continues (kill -CONT %d) it detaches by itself",
				pid, pid);
		if (seconds && g_get_monotonic_time() > deadline)
			return attach_fail(
				error, FAILED,
				"process %d did not answer within %d s; check that it is not frozen or stuck loading a library, and may start threads",
				pid, seconds);
	}
	return true;
}

/* Anybody can make a socket of any name. The kernel says whose it is. */
static bool peer_is_target(int fd, const struct attach_target *target)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       peer.pid == target->pid &&
	       (peer.uid == geteuid() || peer.uid == 0 || geteuid() == 0);
}

static int socket_new(void)
{
	return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static int connect_to_listener(const struct attach_target *target)
{
	for (guint i = 0; i < target->listeners->len; i++) {
		struct sockaddr_un address;
		socklen_t size = attach_address(&address, target->listeners->pdata[i]);
		int fd = socket_new();

		if (fd < 0)
			break;
		if (connect(fd, (struct sockaddr *)&address, size) == 0 &&
		    peer_is_target(fd, target))
			return fd;
		close(fd);
	}
	return -1;
}

/* Abstract sockets belong to a network namespace. This moves only the calling thread. */
static bool enter_network(const struct attach_target *target, GError **error)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/ns/net", target->thread);
	struct stat theirs;
	struct stat ours;
	bool entered;
	int fd;

	if (stat(path, &theirs) != 0 || stat("/proc/thread-self/ns/net", &ours) != 0 ||
	    theirs.st_ino == ours.st_ino)
		return true;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	entered = fd >= 0 && setns(fd, CLONE_NEWNET) == 0;
	if (fd >= 0)
		close(fd);
	return entered ||
	       attach_fail(
		       error, FORBIDDEN,
		       "process %d is in another network namespace; attach as root, or from inside its container",
		       target->pid);
}

struct opening {
	struct connection *connection;
	struct attach_target *target;
	int callback; /* listens for the worker that a borrowed thread has started */
	GError *error;
};

static bool borrow(struct opening *opening)
{
	struct sockaddr_un address;
	uint64_t random[2] = { 0 };

	if (getrandom(random, sizeof(random), 0) == sizeof(random))
		opening->callback = socket_new();
	if (opening->callback < 0 ||
	    bind(opening->callback, (struct sockaddr *)&address,
		 attach_callback_address(&address, random[0])) != 0 ||
	    listen(opening->callback, BACKLOG) != 0)
		return attach_fail(&opening->error, FAILED,
				   "cannot make a socket for process %d: %s", opening->target->pid,
				   g_strerror(errno));
	opening->connection->secret = random[1];
	return borrow_thread(opening->target, random[0], random[1], &opening->error);
}

static void *reach_target(void *data)
{
	struct opening *opening = data;
	struct attach_target *target = opening->target;

	if (!enter_network(target, &opening->error))
		return NULL;
	if (target->route == ATTACH_ROUTE_SOCKET) {
		opening->connection->fd = connect_to_listener(target);
		if (opening->connection->fd >= 0 || !attach_assess_ptrace(target, &opening->error))
			return NULL;
	}
	borrow(opening);
	return NULL;
}

static void accept_worker(struct opening *opening)
{
	while (opening->connection->fd < 0 &&
	       connection_await(opening->callback, opening->target->pid, CALLBACK_PATIENCE_SECONDS,
				&opening->error)) {
		int fd = accept4(opening->callback, NULL, NULL, SOCK_CLOEXEC);

		if (fd < 0 && errno != EAGAIN && errno != EINTR) {
			(void)attach_fail(&opening->error, FAILED,
					  "cannot hear from process %d: %s", opening->target->pid,
					  g_strerror(errno));
			return;
		}
		if (fd >= 0 && peer_is_target(fd, opening->target))
			opening->connection->fd = fd;
		else if (fd >= 0)
			close(fd);
	}
}

bool connection_open(struct connection *connection, struct attach_target *target, GError **error)
{
	struct opening opening = { .connection = connection, .target = target, .callback = -1 };
	GThread *thread;

	*connection = (struct connection){ .fd = -1 };
	/* A thread of its own takes the namespace and any tracee with it when it ends. */
	thread = g_thread_try_new("rocreg-connect", reach_target, &opening, &opening.error);
	if (thread)
		g_thread_join(thread);
	if (!opening.error)
		accept_worker(&opening);
	if (opening.callback >= 0)
		close(opening.callback);
	if (opening.error)
		g_propagate_error(error, opening.error);
	return !opening.error;
}
