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

	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz)
			return segment;
	}
	return NULL;
}

struct address_range object_relro(const struct dl_phdr_info *object)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		if (object->dlpi_phdr[i].p_type == PT_GNU_RELRO)
			return segment_range(object, &object->dlpi_phdr[i]);
	}
	return (struct address_range){ 0 };
}

struct search {
	const void *address;
	struct dl_phdr_info *found;
};

/* Answers without a walk, where glibc has the call. An object starts with its ELF header. */
static bool locate_quickly(UNUSED const void *address, UNUSED struct dl_phdr_info *object)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE
	struct dl_find_object found;
	const ElfW(Ehdr) *header;

	if (_dl_find_object((void *)address, &found) != 0)
		return false;
	header = found.dlfo_map_start;
	if (header->e_ident[EI_MAG0] != ELFMAG0 || header->e_phoff != sizeof(*header))
		return false;
	object->dlpi_addr = found.dlfo_link_map->l_addr;
	object->dlpi_name = found.dlfo_link_map->l_name;
	object->dlpi_phdr = (const void *)(header + 1);
	object->dlpi_phnum = header->e_phnum;
	return object_segment(object, address) != NULL;
#else
	return false;
#endif
}

static int note_if_holder(struct dl_phdr_info *object, UNUSED size_t size, void *data)
{
	const struct search *search = data;

	if (!object_segment(object, search->address))
		return 0;
	*search->found = *object;
	return 1;
}

bool objects_locate(const void *address, struct dl_phdr_info *object)
{
	struct search search = { address, object };

	return (loader_is_usable() && locate_quickly(address, object)) ||
	       objects_walk(note_if_holder, &search);
}

struct copying {
	const void *address;
	struct object_copy *copy;
	bool found;
};

static void copy_holder(UNUSED struct generation now, void *data)
{
	struct copying *copying = data;
	struct object_copy *copy = copying->copy;

	copying->found = objects_locate(copying->address, &copy->info);
	if (!copying->found)
		return;
	copy->range = object_range(&copy->info);
	span_copy(span_of(copy->info.dlpi_name), copy->name, sizeof(copy->name));
	copy->info.dlpi_name = copy->name;
}

bool objects_find(const void *address, struct object_copy *copy)
{
	struct copying copying = { address, copy, false };

	objects_hold(copy_holder, &copying);
	return copying.found;
}

const char *object_name_at(const void *address)
{
	struct dl_phdr_info object;

	return objects_locate(address, &object) ? object.dlpi_name : "";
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

static int is_program(struct dl_phdr_info *first, UNUSED size_t size, UNUSED void *data)
{
	return first->dlpi_phdr == (const void *)getauxval(AT_PHDR) ? 1 : -1;
}

void object_make_global(const char *name)
{
	/* In a namespace of dlmopen's, which starts with another object, glibc would crash. */
	if (objects_walk(is_program, NULL) < 0)
		return;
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
