/* A socket of ours in a host that may, at any time, close it and reuse its number. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/list.h"

struct channel {
	struct list_node in_list;
	int fd;
	ino_t inode;
};

/* Makes a socket, or takes a connection off `listener` if that is not null. */
bool channel_open(struct channel *channel, const struct channel *listener);
void channel_close(struct channel *channel);

/* Waits up to a second for input or its end. Returns 1, 0, or -1 if the socket is ours no more. */
int channel_wait(const struct channel *channel);

/* Sleeps for as long, where trying again at once would spin. */
void channel_back_off(void);

void channel_send(const struct channel *channel, const void *data, size_t size);

/* A child must not keep its parent's connections alive. */
void channels_after_fork(void);
