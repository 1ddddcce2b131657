#include "shim/pins.h"

#include "base/guard.h"
#include "base/objects.h"
#include "base/pool.h"
#include "shim/shim.h"

struct pinned {
	struct pinned *next;
	struct address_range range;
	char label[];
};

static struct pinned *all_pinned;

static const char *find_label(const void *function)
{
	const struct pinned *pinned;

	guard_lock();
	for (pinned = all_pinned; pinned && !range_contains(pinned->range, function);)
		pinned = pinned->next;
	guard_unlock();
	return pinned ? pinned->label : NULL;
}

const char *pins_keep(const void *function)
{
	const char *label = find_label(function);
	struct object_copy object;
	struct pinned *pinned;

	if (label)
		return label;
	if (!objects_find(function, &object))
		return "generated code";
	if (object.name[0] && !object_pin(object.name, object.info.dlpi_addr))
		return NULL;

	label = object_label(object.name);
	pinned = pool_alloc(sizeof(*pinned) + strlen(label) + 1);
	if (!pinned)
		return NULL;
	pinned->range = object.range;
	memcpy(pinned->label, label, strlen(label) + 1);
	guard_lock();
	pinned->next = all_pinned;
	all_pinned = pinned;
	guard_unlock();
	return pinned->label;
}
