#include "base/remote.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>

#include "base/macro.h"

/* The shim's writable data is a page or two; a larger mapping is somebody else's. */
enum {
	ANCHOR_MAPPING_MAX = 1 << 20
};

int remote_read(pid_t pid, const void *address, void *buffer, size_t size)
{
	const struct iovec local = { buffer, size };
	const struct iovec remote = { (void *)address, size };
	ssize_t got = process_vm_readv(pid, &local, 1, &remote, 1, 0);

	if (got < 0)
		return -errno;
	return (size_t)got == size ? 0 : -EFAULT;
}

static int search_anchor(const char *data, size_t size, uintptr_t start, struct anchor *anchor)
{
	for (size_t at = 0; at + offsetof(struct anchor, version) <= size; at += sizeof(void *)) {
		const struct anchor *candidate = (const void *)(data + at);

		if ((uintptr_t)candidate->self != start + at || candidate->size > size - at ||
		    memcmp(candidate->magic, ANCHOR_MAGIC, sizeof(candidate->magic)) != 0)
			continue;
		*anchor = (struct anchor){ 0 };
		memcpy(anchor, candidate,
		       candidate->size < sizeof(*anchor) ? candidate->size : sizeof(*anchor));
		anchor->version[sizeof(anchor->version) - 1] = '\0';
		return 0;
	}
	return -ENOENT;
}

int remote_find_anchor(pid_t pid, const struct mapping *mapping, struct anchor *anchor)
{
	size_t size = mapping->end - mapping->start;
	char *data;
	int error;

	if (!mapping->writable || !mapping->inode || size > ANCHOR_MAPPING_MAX)
		return -ENOENT;
	data = malloc(size);
	if (!data)
		return -ENOMEM;
	error = remote_read(pid, (const void *)mapping->start, data, size);
	if (!error)
		error = search_anchor(data, size, mapping->start, anchor);
	free(data);
	return error;
}

int remote_walk_reasons(pid_t pid, const struct anchor *anchor,
			void (*visit)(const struct reason *reason, void *data), void *data)
{
	enum {
		TEXTS_MAX = REASON_TEXTS * (REASON_TEXT_MAX + 1)
	};
	struct reason *copy = malloc(sizeof(*copy) + TEXTS_MAX + REASON_TEXTS);
	const struct reason *next = NULL;
	int error = copy ? remote_read(pid, anchor->reasons, &next, sizeof(void *)) : -ENOMEM;

	for (int i = 0; !error && next && i < REASON_RECORDS_MAX; i++) {
		error = remote_read(pid, next, copy, sizeof(*copy));
		if (!error && copy->texts_size > TEXTS_MAX)
			error = -EPROTO;
		if (!error)
			error = remote_read(pid, next->texts, copy->texts, copy->texts_size);
		if (error)
			break;
		memset(copy->texts + copy->texts_size, 0, REASON_TEXTS);
		next = copy->next;
		if (copy->code < REASON_COUNT)
			visit(copy, data);
	}
	free(copy);
	return error;
}
