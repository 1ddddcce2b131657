#include "shim/subscribers.h"

#include <stdlib.h>

#include "base/guard.h"
#include "base/reasons.h"
#include "shim/pins.h"
#include "shim/turn.h"

struct subscriber {
	uint64_t serial;
	rocprofiler_register_table_cb_t callback;
	void *data;
	struct tool *client;
	const char *label;
};

struct remembered {
	struct remembered *next;
	struct subscriber subscriber;
};

static struct remembered *remembered;
static struct subscriber *subscribers;
static size_t count;
static size_t capacity;
static uint64_t last_serial;
static uint64_t serial_being_called;

static size_t find(rocprofiler_register_table_cb_t callback, const void *data)
{
	size_t i = 0;

	while (i < count && (subscribers[i].callback != callback || subscribers[i].data != data))
		i++;
	return i;
}

static bool append(struct subscriber subscriber)
{
	if (count == capacity) {
		struct subscriber *larger = realloc(subscribers, (2 * count + 4) * sizeof(*larger));

		if (!larger)
			return false;
		subscribers = larger;
		capacity = 2 * count + 4;
	}
	subscriber.serial = ++last_serial;
	subscribers[count++] = subscriber;
	return true;
}

static bool remember(struct subscriber subscriber)
{
	struct remembered **link = &remembered;

	while (*link)
		link = &(*link)->next;
	*link = calloc(1, sizeof(**link));
	if (*link)
		(*link)->subscriber = subscriber;
	return *link != NULL;
}

/* Forgets those of `tool`, and the one with this callback and data. Returns whether any. */
static bool forget(const struct tool *tool, rocprofiler_register_table_cb_t callback,
		   const void *data)
{
	bool any = false;

	for (struct remembered **link = &remembered; *link;) {
		struct remembered *one = *link;

		if (one->subscriber.client == tool ||
		    (one->subscriber.callback == callback && one->subscriber.data == data)) {
			*link = one->next;
			free(one);
			any = true;
		} else {
			link = &one->next;
		}
	}
	return any;
}

void subscribers_forget(const struct tool *tool)
{
	forget(tool, NULL, NULL);
}

static bool add(struct subscriber subscriber)
{
	if (find(subscriber.callback, subscriber.data) < count)
		return true;
	if (!append(subscriber))
		return false;
	if (subscriber.client && subscriber.client->is_starting && !remember(subscriber)) {
		count--;
		return false;
	}
	return true;
}

void subscribers_remember(struct tool *tool)
{
	subscribers_forget(tool);
	for (size_t i = 0; i < count; i++) {
		if (!tool_owns(tool, subscribers[i].client, (const void *)subscribers[i].callback))
			continue;
		subscribers[i].client = tool;
		remember(subscribers[i]);
	}
}

void subscribers_revive(struct tool *tool)
{
	for (const struct remembered *one = remembered; one; one = one->next) {
		if (one->subscriber.client == tool && !add(one->subscriber))
			reason_record(REASON_OUT_OF_MEMORY, 0, "adding a subscriber", NULL, NULL);
	}
}

status_t subscribers_add(rocprofiler_register_table_cb_t callback, void *data)
{
	struct subscriber subscriber = { .callback = callback, .data = data };
	bool added;

	if (!callback)
		return ROCP_REG_INVALID_ARGUMENT;
	subscriber.label = pins_keep((const void *)callback);

	guard_lock();
	subscriber.client = turn_client();
	added = subscriber.label && add(subscriber);
	guard_unlock();
	if (!added)
		reason_record(REASON_OUT_OF_MEMORY, 0, "adding a subscriber", NULL, NULL);
	return added ? ROCP_REG_SUCCESS : ROCP_REG_ROCPROFILER_ERROR;
}

static bool call_has_ended(const void *serial)
{
	return serial_being_called != *(const uint64_t *)serial || !turn_is_foreign();
}

/* Returns false if another thread is still in its callback. */
static bool remove_at(size_t position)
{
	uint64_t serial = subscribers[position].serial;

	count--;
	memmove(subscribers + position, subscribers + position + 1,
		(count - position) * sizeof(*subscribers));
	return turn_wait_until(call_has_ended, &serial);
}

status_t subscribers_remove(rocprofiler_register_table_cb_t callback, void *data)
{
	status_t status = ROCP_REG_INVALID_ARGUMENT;
	size_t position;

	guard_lock();
	if (forget(NULL, callback, data))
		status = ROCP_REG_SUCCESS;
	position = find(callback, data);
	if (position < count)
		status = remove_at(position) ? ROCP_REG_SUCCESS : ROCP_REG_DEADLOCK;
	guard_unlock();
	return status;
}

void subscribers_remove_owned_by(const struct tool *tool)
{
	/* Each removal may wait, and the list may change meanwhile. */
	for (size_t i = 0; i < count;) {
		if (tool_owns(tool, subscribers[i].client, (const void *)subscribers[i].callback)) {
			remove_at(i);
			i = 0;
		} else {
			i++;
		}
	}
}

bool subscribers_lack(const struct entry *entry)
{
	/* The attach table is the SDK's private business, not a dispatch table. */
	return count && subscribers[count - 1].serial > entry->last_subscriber &&
	       entry->api->index != API_ROCATTACH;
}

static struct subscriber first_after(uint64_t serial)
{
	size_t low = 0;
	size_t high = count - 1;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (subscribers[middle].serial > serial)
			high = middle;
		else
			low = middle + 1;
	}
	return subscribers[low];
}

bool subscribers_deliver_next(struct entry *entry)
{
	struct subscriber subscriber;

	if (!subscribers_lack(entry))
		return false;
	subscriber = first_after(entry->last_subscriber);
	entry->last_subscriber = subscriber.serial;
	reason_record(REASON_DELIVERED, (int64_t)entry->instance, entry->api->name,
		      subscriber.label, NULL);

	serial_being_called = subscriber.serial;
	turn_set_client(subscriber.client);
	guard_unlock();
	subscriber.callback(entry->api->name, entry->version, entry->instance, entry->tables,
			    entry->count, subscriber.data);
	guard_lock();
	turn_set_client(NULL);
	serial_being_called = 0;
	turn_notify();
	return true;
}
