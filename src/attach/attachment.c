#include "attach/attachment.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/attach-protocol.h"

enum {
	START_PATIENCE_SECONDS = 60, /* rocprofiler-sdk and its tools take seconds to start */
	TAKEN_PATIENCE_US = 300 * 1000,
	WORKER_EXIT_PATIENCE_US = 100 * 1000,
};

struct attachment {
	int pid;
	struct connection connection;
	enum {
		OPEN,
		CLOSING,
		ENDED_BY_ITSELF
	} state;
};

enum answer {
	ANSWERED,
	HUNG_UP,
	SILENT
};

static enum answer await_reply(const struct attachment *attachment, int seconds,
			       struct attach_reply *reply, GError **error)
{
	ssize_t got;

	if (!connection_await(attachment->connection.fd, attachment->pid, seconds, error))
		return SILENT;
	got = TEMP_FAILURE_RETRY(
		recv(attachment->connection.fd, reply, sizeof(*reply), MSG_WAITALL));
	reply->message[sizeof(reply->message) - 1] = '\0';
	return got == sizeof(*reply) && reply->magic == ATTACH_MAGIC ? ANSWERED : HUNG_UP;
}

/* So that whoever looks at the target next finds it as it was. */
static void await_worker_exit(int pid, int worker)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task/%d", pid, worker);
	const gint64 deadline = g_get_monotonic_time() + WORKER_EXIT_PATIENCE_US;

	while (access(path, F_OK) == 0 && g_get_monotonic_time() < deadline)
		g_usleep(20);
}

static enum attach_error cause_of(enum attach_verdict verdict)
{
	switch (verdict) {
	case ATTACH_BAD_REQUEST:
	case ATTACH_BAD_TOOL:
		return ATTACH_ERROR_BAD_ARGUMENT;
	case ATTACH_FORBIDDEN:
		return ATTACH_ERROR_FORBIDDEN;
	case ATTACH_TAKEN:
		return ATTACH_ERROR_TAKEN;
	default:
		return ATTACH_ERROR_FAILED;
	}
}

static bool confirm(const struct attachment *attachment, GError **error)
{
	struct attach_reply reply;
	enum answer answer = await_reply(attachment, START_PATIENCE_SECONDS, &reply, error);

	if (answer == HUNG_UP)
		return attach_fail(error, FAILED,
				   "process %d ended or hung up during the attach; see its output",
				   attachment->pid);
	if (answer == ANSWERED && reply.verdict != ATTACH_DONE) {
		g_set_error(error, ATTACH_ERROR, (int)cause_of(reply.verdict),
			    "process %d refuses: %s", attachment->pid, reply.message);
		if (reply.verdict != ATTACH_FORBIDDEN)
			await_worker_exit(attachment->pid, reply.worker);
		return false;
	}
	return answer == ANSWERED;
}

static bool try_opening(struct attachment *attachment, const struct attach_order *order,
			GError **error)
{
	g_auto(attach_target_t) target = { 0 };
	g_autoptr(request_t) request = NULL;

	if (!attach_assess(attachment->pid, &target, error) ||
	    !(request = request_new(order, &target, error)) ||
	    !connection_open(&attachment->connection, &target, error))
		return false;
	request_send(request, &attachment->connection);
	if (confirm(attachment, error))
		return true;
	/* A child of ours may have inherited the descriptor meanwhile. */
	shutdown(attachment->connection.fd, SHUT_RDWR);
	close(attachment->connection.fd);
	return false;
}

struct attachment *attachment_open(int pid, const struct attach_order *order, GError **error)
{
	const gint64 deadline = g_get_monotonic_time() + TAKEN_PATIENCE_US;

	for (;;) {
		g_autoptr(GError) problem = NULL;
		struct attachment attachment = { .pid = pid };

		if (try_opening(&attachment, order, &problem))
			return g_memdup2(&attachment, sizeof(attachment));
		/* It may be in the middle of detaching from an attacher that has just died. */
		if (!g_error_matches(problem, ATTACH_ERROR, ATTACH_ERROR_TAKEN) ||
		    g_get_monotonic_time() > deadline) {
			g_propagate_error(error, g_steal_pointer(&problem));
			return NULL;
		}
		g_usleep(TAKEN_PATIENCE_US / 20);
	}
}

int attachment_fd(const struct attachment *attachment)
{
	return attachment->connection.fd;
}

void attachment_begin_close(struct attachment *attachment)
{
	struct pollfd end = { .fd = attachment->connection.fd, .events = POLLIN };

	if (attachment->state != OPEN)
		return;
	attachment->state = poll(&end, 1, 0) > 0 ? ENDED_BY_ITSELF : CLOSING;
	shutdown(attachment->connection.fd, SHUT_WR);
}

static bool confirm_close(const struct attachment *attachment, GError **error)
{
	struct attach_reply reply;
	enum answer answer = await_reply(attachment, 0, &reply, error);

	if (answer == HUNG_UP)
		return attach_fail(
			error, FAILED,
			"process %d ended before it confirmed the detach; check its tool's output",
			attachment->pid);
	if (answer == ANSWERED)
		await_worker_exit(attachment->pid, reply.worker);
	return answer == ANSWERED;
}

bool attachment_close(struct attachment *attachment, GError **error)
{
	bool is_well;

	attachment_begin_close(attachment);
	is_well = attachment->state == ENDED_BY_ITSELF || confirm_close(attachment, error);
	close(attachment->connection.fd);
	g_free(attachment);
	return is_well;
}
