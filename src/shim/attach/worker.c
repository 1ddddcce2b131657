#include "shim/attach/worker.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/thread-id.h"
#include "shim/attach/session.h"

enum {
	REQUEST_PATIENCE_SECONDS = 5
};

struct worker {
	struct channel channel;
	bool calls_back; /* or else it is connected from the start */
	uint64_t token;
	uint64_t secret;
	struct ucred peer;
	int files[ATTACH_PASSED_FILES_MAX];
	size_t file_count;
};

/* The one whose attacher has yet to hear that the tools are done. Under the guard. */
static struct worker *unconfirmed;

bool thread_start_quietly(void *(*routine)(void *), void *argument)
{
	pthread_t thread;
	sigset_t all;
	sigset_t before;
	bool started;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	started = pthread_create(&thread, NULL, routine, argument) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}

void thread_settle_in(const char *name)
{
	prctl(PR_SET_NAME, name);
	/* Left to its creator, this would race with the thread's end. */
	pthread_detach(pthread_self());
}

static void keep_files(struct worker *worker, struct msghdr *message)
{
	struct cmsghdr *control = CMSG_FIRSTHDR(message);

	if (control && control->cmsg_level == SOL_SOCKET && control->cmsg_type == SCM_RIGHTS) {
		worker->file_count = (control->cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(worker->files, CMSG_DATA(control), worker->file_count * sizeof(int));
	}
}

static bool receive(struct worker *worker, void *buffer, size_t size)
{
	struct iovec rest = { buffer, size };

	for (int silent_seconds = 0; rest.iov_len;) {
		_Alignas(struct cmsghdr) char control[CMSG_LEN(sizeof(worker->files))];
		struct msghdr message = {
			.msg_iov = &rest,
			.msg_iovlen = 1,
			.msg_control = control,
			/* With no room for them, the kernel discards further descriptors. */
			.msg_controllen = worker->file_count ? 0 : sizeof(control),
		};
		int ready = channel_wait(&worker->channel);
		ssize_t got;

		if (ready == 0 && ++silent_seconds < REQUEST_PATIENCE_SECONDS)
			continue;
		got = ready > 0 ? recvmsg(worker->channel.fd, &message, MSG_CMSG_CLOEXEC) : 0;
		if (got <= 0)
			return false;
		keep_files(worker, &message);
		rest = (struct iovec){ (char *)rest.iov_base + got, rest.iov_len - got };
	}
	return true;
}

static void answer(struct worker *worker, struct attach_reply *reply, bool is_attached)
{
	reply->magic = ATTACH_MAGIC;
	reply->worker = own_thread_id();
	guard_lock();
	channel_send(&worker->channel, reply, sizeof(*reply));
	if (is_attached || unconfirmed == worker)
		unconfirmed = is_attached ? worker : NULL;
	guard_unlock();
}

static uint64_t serve_request(struct worker *worker, struct attach_reply *reply)
{
	struct attach_request request;
	uint64_t session = 0;
	char *payload = NULL;

	if (receive(worker, &request, sizeof(request)) && attach_request_is_sane(&request) &&
	    request.secret == worker->secret)
		payload = calloc(1, (size_t)request.tools_size + request.environment_size);
	if (payload &&
	    receive(worker, payload, (size_t)request.tools_size + request.environment_size) &&
	    attach_payload_is_sane(&request, payload)) {
		const struct session_request wanted = {
			.tools = payload,
			.environment = payload + request.tools_size,
			.files = worker->files,
			.file_count = worker->file_count,
			.attacher = worker->peer.pid,
		};

		session = session_begin(&wanted, reply);
	} else {
		reply_refuse(reply, ATTACH_BAD_REQUEST,
			     "the request is malformed, late or too large");
	}
	free(payload);
	while (worker->file_count)
		close(worker->files[--worker->file_count]);
	return session;
}

/* A child of the attacher may hold its socket open after it has died. */
static bool peer_is_alive(const struct worker *worker)
{
	return !worker->peer.pid || kill(worker->peer.pid, 0) == 0 || errno != ESRCH;
}

static void read_peer(struct worker *worker)
{
	socklen_t size = sizeof(worker->peer);

	if (getsockopt(worker->channel.fd, SOL_SOCKET, SO_PEERCRED, &worker->peer, &size) != 0)
		worker->peer = (struct ucred){ .uid = (uid_t)-1 };
}

static void serve(struct worker *worker)
{
	struct attach_reply reply = { 0 };
	uint64_t session;

	session = serve_request(worker, &reply);
	answer(worker, &reply, session != 0);
	if (session) {
		while (channel_wait(&worker->channel) == 0 && peer_is_alive(worker))
			;
		session_end(session);
		answer(worker, &reply, false);
	}
}

/*
 * The kernel has checked the right to ptrace us, and the secret shows that the peer is who used
 * it. That holds also where a user namespace hides who the peer is.
 */
static bool call_back(struct worker *worker)
{
	struct sockaddr_un address;
	socklen_t size = attach_callback_address(&address, worker->token);
	sigset_t all;

	/* The stub blocked libc's own signals too, without which the host's setuid would hang. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, NULL);
	if (!channel_open(&worker->channel, NULL))
		return false;
	if (connect(worker->channel.fd, (struct sockaddr *)&address, size) != 0) {
		channel_close(&worker->channel);
		return false;
	}
	read_peer(worker);
	return true;
}

static void *work(void *data)
{
	struct worker *worker = data;

	thread_settle_in("rocreg-attach");
	if (!worker->calls_back || call_back(worker)) {
		serve(worker);
		channel_close(&worker->channel);
	}
	free(worker);
	return NULL;
}

void worker_confirm_at_exit(void)
{
	struct attach_reply reply = { 0 };

	reply.magic = ATTACH_MAGIC;
	if (unconfirmed)
		channel_send(&unconfirmed->channel, &reply, sizeof(reply));
}

/* A process that could become another user again is not the peer's alone. */
static bool may_attach(uid_t peer)
{
	uid_t real;
	uid_t effective;
	uid_t saved;

	return peer == 0 || (getresuid(&real, &effective, &saved) == 0 && peer == real &&
			     peer == effective && peer == saved);
}

void worker_start_for_listener(const struct channel *listener)
{
	struct worker *worker = calloc(1, sizeof(*worker));
	struct attach_reply reply = { 0 };

	if (!worker || !channel_open(&worker->channel, listener)) {
		free(worker);
		channel_back_off(); /* the connection is still waiting, and would have us spin */
		return;
	}
	read_peer(worker);
	if (!may_attach(worker->peer.uid))
		reply_refuse(&reply, ATTACH_FORBIDDEN,
			     "it belongs to another user; attach as that user, or as root");
	else if (thread_start_quietly(work, worker))
		return;
	else
		reply_refuse(&reply, ATTACH_FAILED, "it cannot start a thread; raise its limits");
	answer(worker, &reply, false);
	channel_close(&worker->channel);
	free(worker);
}

void worker_start_for_borrower(uint64_t token, uint64_t secret)
{
	struct worker *worker = calloc(1, sizeof(*worker));

	if (!worker)
		return;
	worker->calls_back = true;
	worker->token = token;
	worker->secret = secret;
	if (!thread_start_quietly(work, worker))
		free(worker);
}
