#include "base/objects.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include "base/guard.h"
#include "base/loader-state.h"
#include "base/macro.h"
#include "base/span.h"

int objects_walk(int (*visit)(struct dl_phdr_info *object, size_t size, void *data), void *data)
{
	int result;

	guard_lock();
	result = loader_is_usable() ? dl_iterate_phdr(visit, data) : 0;
	guard_unlock();
	return result;
}

struct hold {
	void (*work)(struct generation now, void *data);
	void *data;
};

static struct generation last_seen;

static int work_while_held(struct dl_phdr_info *object, UNUSED size_t size, void *data)
{
	const struct hold *hold = data;

	last_seen = (struct generation){ object->dlpi_adds, object->dlpi_subs };
	hold->work(last_seen, hold->data);
	return 1;
}

void objects_hold(void (*work)(struct generation now, void *data), void *data)
{
	struct hold hold = { work, data };

	guard_lock();
	if (!objects_walk(work_while_held, &hold))
		work(last_seen, data);
	guard_unlock();
}

static void copy_generation(struct generation now, void *data)
{
	*(struct generation *)data = now;
}

struct generation objects_generation(void)
{
	struct generation generation;

	objects_hold(copy_generation, &generation);
	return generation;
}

struct address_range object_range(const struct dl_phdr_info *object)
{
	struct address_range range = { 0 };

	/* ELF keeps loaded segments in ascending order. */
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if (segment->p_type != PT_LOAD)
			continue;
		if (!range.end)
			range.start = object->dlpi_addr + segment->p_vaddr;
		range.end = object->dlpi_addr + segment->p_vaddr + segment->p_memsz;
	}
	return range;
}

const ElfW(Phdr) *object_segment(const struct dl_phdr_info *object, const void *address)
{
	uintptr_t offset = (uintptr_t)address - object->dlpi_addr;

	/* That settles most objects without a look at their pages. */
	if ((uintptr_t)address < object->dlpi_addr)
		return NULL;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz)
			return segment;
	}
	return NULL;
}

struct search {
	const void *address;
	struct object_copy *copy;
	const char *name;
};

static int note_if_holder(struct dl_phdr_info *object, UNUSED size_t size, void *data)
{
	struct search *search = data;
	struct object_copy *copy = search->copy;

	if (!object_segment(object, search->address))
		return 0;
	search->name = object->dlpi_name;
	if (copy) {
		copy->info = *object;
		copy->info.dlpi_name = copy->name;
		copy->range = object_range(object);
		span_copy(span_of(object->dlpi_name), copy->name, sizeof(copy->name));
	}
	return 1;
}

bool objects_find(const void *address, struct object_copy *copy)
{
	struct search search = { address, copy, "" };

	return objects_walk(note_if_holder, &search);
}

const char *object_name_at(const void *address)
{
	struct search search = { address, NULL, "" };

	objects_walk(note_if_holder, &search);
	return search.name;
}

const char *object_label(const char *name)
{
	const char *started_as = *name ? name : (const char *)getauxval(AT_EXECFN);

	return started_as ? started_as : "the program";
}

#ifdef __GLIBC__
void *object_pin(const char *name, uintptr_t base)
{
	void *handle = loader_is_usable() ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	struct link_map *map;

	if (handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && map->l_addr == base)
		return handle;
	if (handle)
		dlclose(handle);
	dlerror();
	return NULL;
}
#else
/* musl unloads nothing, and cannot reopen a file that is gone. Its handles are its link maps. */
void *object_pin(UNUSED const char *name, uintptr_t base)
{
	struct link_map *map = dlopen(NULL, RTLD_LAZY);

	while (map && map->l_addr != base)
		map = map->l_next;
	return map;
}
#endif

void object_make_global(const char *name)
{
	if (!dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL))
		dlerror();
}

void *object_symbol(void *handle, const char *name)
{
	void *symbol = dlsym(handle, name);

	if (!symbol)
		dlerror();
	return symbol;
}
