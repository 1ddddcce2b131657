#include "shim/discovery.h"

#include "base/maps.h"
#include "base/pool.h"
#include "base/reasons.h"
#include "shim/twin.h"

static struct tool *tools;
static struct generation scanned;
static size_t scanned_count;

struct tool *discovery_first(void)
{
	return tools;
}

static COLD struct tool *note_tool(const struct dl_phdr_info *object)
{
	size_t size = strlen(object->dlpi_name) + 1;
	struct tool **link = &tools;

	for (; *link; link = &(*link)->next) {
		struct tool *known = *link;

		if (known->state != TOOL_VANISHED && known->base == object->dlpi_addr &&
		    streq(known->name, object->dlpi_name))
			break;
	}
	if (!*link && (*link = pool_alloc(sizeof(**link) + size))) {
		memcpy((*link)->name, object->dlpi_name, size);
		(*link)->base = object->dlpi_addr;
		(*link)->range = object_range(object);
	}
	if (*link)
		(*link)->seen = true;
	else
		reason_record(REASON_OUT_OF_MEMORY, 0, "noting a tool", NULL, NULL);
	return *link;
}

struct scan {
	uint32_t hash;
	bool incomplete;
};

static void scan_object(const struct symbols *symbols, void *data)
{
	struct scan *scan = data;

	twin_consider(symbols);
	if (symbols_find_hashed(symbols, TOOL_SYMBOL, scan->hash) &&
	    !discovery_adopt(symbols->dynamic))
		scan->incomplete = true;
}

static void scan_if_changed(struct generation now, UNUSED void *data)
{
	/* The loader appends, so without an unload the old objects are still the first. */
	const size_t known_count = now.unloads == scanned.unloads ? scanned_count : 0;
	struct scan scan = { 0 };
	size_t count;

	if (generation_equals(now, scanned))
		return;
	scan.hash = symbols_hash(TOOL_SYMBOL);
	for (struct tool *tool = tools; tool; tool = tool->next)
		tool->seen = known_count > 0;
	count = symbols_walk(known_count, scan_object, &scan);

	for (struct tool *tool = tools; tool; tool = tool->next) {
		if (!tool->seen && !tool->handle)
			tool->state = TOOL_VANISHED;
	}
	if (!scan.incomplete) {
		scanned = now;
		scanned_count = count;
	}
}

void discovery_scan(void)
{
	objects_hold(scan_if_changed, NULL);
}

struct tool *discovery_adopt(const void *address)
{
	struct dl_phdr_info object;

	return objects_locate(address, &object) ? note_tool(&object) : NULL;
}

void discovery_forget_vanished(void)
{
	for (struct tool **link = &tools; *link;) {
		struct tool *tool = *link;

		if (tool->state != TOOL_VANISHED) {
			link = &tool->next;
			continue;
		}
		*link = tool->next;
		pool_free(tool->path);
		pool_free(tool);
	}
}

const char *tool_path(struct tool *tool)
{
	if (!tool->path)
		tool->path = maps_path_at((const void *)tool->range.start);
	return tool->path ? tool->path : object_label(tool->name);
}
