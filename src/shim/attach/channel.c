#include "shim/attach/channel.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/macro.h"

/* Above the numbers that programs and shells pick by hand. */
enum {
	LOWEST_FD = 32,
	WAIT_MS = 1000
};

static struct list channels;

static ino_t inode_of(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

static bool is_ours(const struct channel *channel)
{
	return inode_of(channel->fd) == channel->inode;
}

bool channel_open(struct channel *channel, const struct channel *listener)
{
	const int flags = SOCK_CLOEXEC | SOCK_NONBLOCK;
	int fd;

	guard_lock();
	fd = listener ? accept4(listener->fd, NULL, NULL, flags)
		      : socket(AF_UNIX, SOCK_STREAM | flags, 0);
	if (fd >= 0) {
		channel->fd = fcntl(fd, F_DUPFD_CLOEXEC, LOWEST_FD);
		if (channel->fd >= 0)
			close(fd);
		else
			channel->fd = fd;
		channel->inode = inode_of(channel->fd);
		list_insert_before(&channels, &channel->in_list, NULL);
	}
	guard_unlock();
	return fd >= 0;
}

void channel_close(struct channel *channel)
{
	guard_lock();
	if (is_ours(channel))
		close(channel->fd);
	list_remove(&channels, &channel->in_list);
	guard_unlock();
}

int channel_wait(const struct channel *channel)
{
	struct pollfd wanted = { .fd = channel->fd, .events = POLLIN };
	int ready = poll(&wanted, 1, WAIT_MS);

	return is_ours(channel) ? ready > 0 : -1;
}

void channel_back_off(void)
{
	poll(NULL, 0, WAIT_MS);
}

void channel_send(const struct channel *channel, const void *data, size_t size)
{
	if (is_ours(channel))
		send(channel->fd, data, size, MSG_NOSIGNAL);
}

void channels_after_fork(void)
{
	while (channels.first)
		channel_close(CONTAINER_OF(channels.first, struct channel, in_list));
}
