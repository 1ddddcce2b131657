#include "shim/libraries.h"

#include "base/loader-state.h"
#include "base/maps.h"
#include "base/pool.h"

enum {
	RECENT_LIBRARIES = 8
};

static struct list libraries; /* newest first */
static struct index by_base;
static struct generation surveyed;

static struct library *library_of(struct list_node *node)
{
	return CONTAINER_OF(node, struct library, in_list);
}

static struct library *find_at(const void *address, size_t tries)
{
	for (struct list_node *node = libraries.first; node && tries--; node = node->next) {
		struct library *library = library_of(node);

		if (library->fate != LIBRARY_GONE && range_contains(library->range, address))
			return library;
	}
	return NULL;
}

static struct library *find_record(const struct dl_phdr_info *object)
{
	struct index_node *node = index_find(&by_base, object->dlpi_addr);

	for (; node; node = index_next(node)) {
		struct library *library = CONTAINER_OF(node, struct library, by_base);

		if (library->fate != LIBRARY_GONE && streq(library->name, object->dlpi_name) &&
		    library->range.end == object_range(object).end)
			return library;
	}
	return NULL;
}

static struct library *library_new(const struct dl_phdr_info *object)
{
	size_t size = strlen(object->dlpi_name) + 1;
	struct library *library = pool_alloc(sizeof(*library) + size);

	if (!library)
		return NULL;
	memcpy(library->name, object->dlpi_name, size);
	library->range = object_range(object);
	list_insert_before(&libraries, &library->in_list, libraries.first);
	index_add(&by_base, &library->by_base, object->dlpi_addr);
	return library;
}

bool libraries_acquire(const void *address, struct library **library)
{
	struct dl_phdr_info object;

	*library = find_at(address, RECENT_LIBRARIES);
	if (!*library && objects_locate(address, &object)) {
		*library = find_record(&object);
		*library = *library ? *library : library_new(&object);
		if (!*library)
			return false;
	}
	if (*library)
		(*library)->users++;
	return true;
}

static void forget_path(struct library *library)
{
	pool_free(library->path);
	library->path = NULL;
}

void library_release(struct library *library)
{
	if (!library || --library->users > 0)
		return;
	list_remove(&libraries, &library->in_list);
	index_remove(&by_base, &library->by_base);
	forget_path(library);
	pool_free(library);
}

const char *library_path(struct library *library)
{
	if (!library->path)
		library->path = maps_path_at((const void *)library->range.start);
	return library->path ? library->path : object_label(library->name);
}

static int note_position(struct dl_phdr_info *object, UNUSED size_t size, void *data)
{
	struct library *library = find_record(object);
	size_t *count = data;

	++*count;
	if (library)
		library->position = *count;
	return 0;
}

/* The loader cannot say what it did between our last look and the fork. */
static COLD bool doubt_all_once(void)
{
	static bool done;

	if (done)
		return false;
	for (struct list_node *node = libraries.first; node; node = node->next) {
		if (library_of(node)->fate == LIBRARY_STAYED)
			library_of(node)->fate = LIBRARY_MAYBE_RELOADED;
	}
	done = true;
	return true;
}

bool libraries_survey(struct generation now)
{
	const struct generation before = surveyed;
	size_t count = 0;

	if (!loader_is_usable())
		return doubt_all_once();
	surveyed = now;
	if (now.unloads == before.unloads || !libraries.first)
		return false;

	for (struct list_node *node = libraries.first; node; node = node->next)
		library_of(node)->position = 0;
	objects_walk(note_position, &count);

	for (struct list_node *node = libraries.first; node; node = node->next) {
		struct library *library = library_of(node);

		/* The loader appends, so whatever it has loaded since is among the last. */
		if (!library->position)
			library->fate = LIBRARY_GONE;
		else if (library->position > 1 &&
			 count - library->position < now.loads - before.loads)
			library->fate = LIBRARY_MAYBE_RELOADED;
		else
			library->fate = LIBRARY_STAYED;
		if (library->fate != LIBRARY_STAYED)
			forget_path(library);
	}
	return true;
}

bool libraries_registered_since(const void *address, uint64_t serial)
{
	const struct library *library = find_at(address, SIZE_MAX);

	return library && library->last_registration > serial;
}
