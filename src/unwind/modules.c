#include "unwind/modules.h"

#include <elf.h>
#include <limits.h>
#include <sys/mman.h>

#include "base/hash.h"
#include "base/macro.h"
#include "base/maps.h"
#include "base/memory.h"
#include "base/span.h"
#include "base/spare-descriptor.h"

#define PATHS_SIZE ((size_t)MODULE_LIMIT * 256)

/* Two threads may add the same file at once, which costs only an entry. */
struct modules {
	uint32_t count;
	size_t paths_used;
	struct module entries[MODULE_LIMIT]; /* one is complete once it has a path */
	char paths[PATHS_SIZE];
};

struct search {
	pid_t pid;
	uintptr_t address;
	struct mapping header; /* the latest that shows the start of a file */
	uint64_t offset;       /* of `address` in its file */
	struct address_range *barren;
	char path[PATH_MAX]; /* empty unless it is found */
};

const struct module module_anonymous = { .path = "[anonymous]" };

struct modules *modules_new(void)
{
	return memory_map(sizeof(struct modules));
}

void modules_free(struct modules *modules)
{
	if (modules)
		munmap(modules, sizeof(*modules));
}

static uint64_t mark_hash(const struct module *module, struct space *space)
{
	uint64_t hash = 1;
	uintptr_t word;

	for (size_t at = 0; at < module->mark_size; at += sizeof(word)) {
		if (!space_word(space, module->mark + at, &word))
			return 0;
		hash = hash_word(hash ^ word ^ hash >> 32, 64);
	}
	return hash;
}

bool module_is_loaded(const struct module *module, struct space *space)
{
	return mark_hash(module, space) == module->mark_hash;
}

const struct module *modules_find(struct modules *modules, struct space *space, uintptr_t address)
{
	uint32_t count = __atomic_load_n(&modules->count, __ATOMIC_RELAXED);

	for (uint32_t id = count < MODULE_LIMIT ? count : MODULE_LIMIT - 1; id > 0; id--) {
		const struct module *module = &modules->entries[id];

		if (__atomic_load_n(&module->path, __ATOMIC_ACQUIRE) &&
		    address - module->start < module->size && module_is_loaded(module, space))
			return module;
	}
	return NULL;
}

static bool search_visit(const struct mapping *mapping, void *data)
{
	struct search *search = data;

	if (mapping->offset == 0 && mapping->readable &&
	    (mapping->inode != 0 || streq(mapping->path, "[vdso]")))
		search->header = *mapping;
	if (mapping->end <= search->address)
		return false;
	if (mapping->start <= search->address && mapping->inode == 0)
		*search->barren = (struct address_range){ mapping->start, mapping->end };
	search->offset = mapping->offset + (search->address - mapping->start);
	if (mapping->start <= search->address && mapping->executable &&
	    mapping->inode == search->header.inode && mapping->device == search->header.device)
		span_copy(span_of(mapping->path), search->path, sizeof(search->path));
	return true;
}

static int search_run(void *data)
{
	struct search *search = data;

	return maps_walk(search->pid, search_visit, search);
}

static void read_build_id(struct module *module, struct space *space, const Elf64_Phdr *notes)
{
	const uintptr_t padding = notes->p_align == 8 ? 7 : 3;
	const uintptr_t start = module->bias + notes->p_vaddr;
	struct {
		Elf64_Nhdr header;
		char name[sizeof(ELF_NOTE_GNU)];
	} note;

	for (uintptr_t at = start;
	     at - start < notes->p_filesz && space_read(space, at, &note, sizeof(note));) {
		uintptr_t contents =
			(at + sizeof(note.header) + note.header.n_namesz + padding) & ~padding;
		uint32_t size = note.header.n_descsz;

		at = (contents + size + padding) & ~padding;
		size = size < BUILD_ID_LIMIT ? size : BUILD_ID_LIMIT;
		if (note.header.n_type == NT_GNU_BUILD_ID && size >= sizeof(uintptr_t) &&
		    memcmp(note.name, ELF_NOTE_GNU, sizeof(note.name)) == 0 &&
		    space_read(space, contents, module->build_id, size)) {
			module->build_id_size = (uint8_t)size;
			module->mark = contents;
			module->mark_size = size & ~7U;
		}
	}
}

static bool read_segment(struct space *space, uintptr_t image, size_t index, Elf64_Phdr *segment)
{
	Elf64_Ehdr header;

	return space_read(space, image, &header, sizeof(header)) &&
	       memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && index < header.e_phnum &&
	       space_read(space, image + header.e_phoff + index * sizeof(*segment), segment,
			  sizeof(*segment));
}

static bool module_read(struct module *module, struct space *space, const struct search *search)
{
	Elf64_Phdr segment;

	for (size_t i = 0; read_segment(space, search->header.start, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
		    search->offset - segment.p_offset >= segment.p_filesz)
			continue;
		module->start = search->address - (search->offset - segment.p_offset);
		module->size = segment.p_filesz;
		module->bias = module->start - segment.p_vaddr;
	}
	if (module->size == 0)
		return false;

	module->mark = search->header.start;
	module->mark_size = SPACE_PAGE;
	for (size_t i = 0; read_segment(space, search->header.start, i, &segment); i++) {
		if (segment.p_type == PT_GNU_EH_FRAME)
			module->table = module->bias + segment.p_vaddr;
		else if (segment.p_type == PT_NOTE)
			read_build_id(module, space, &segment);
	}
	module->mark_hash = mark_hash(module, space);
	return module->mark_hash != 0;
}

const struct module *modules_discover(struct modules *modules, struct space *space,
				      uintptr_t address, struct address_range *barren)
{
	struct search search = { .pid = space->pid, .address = address, .barren = barren };
	struct module module = { 0 };

	*barren = (struct address_range){ address, address + 1 };
	if (__atomic_load_n(&modules->count, __ATOMIC_RELAXED) >= MODULE_LIMIT)
		return NULL;
	with_spare_descriptor(search_run, &search);
	if (!search.path[0] || !module_read(&module, space, &search))
		return NULL;

	size_t size = strlen(search.path) + 1;
	size_t end = __atomic_add_fetch(&modules->paths_used, size, __ATOMIC_RELAXED);
	module.id = __atomic_add_fetch(&modules->count, 1, __ATOMIC_RELAXED);
	if (module.id >= MODULE_LIMIT || end > PATHS_SIZE)
		return NULL;

	struct module *entry = &modules->entries[module.id];
	const char *path = memcpy(modules->paths + end - size, search.path, size);
	*entry = module;
	__atomic_store_n(&entry->path, path, __ATOMIC_RELEASE);
	return entry;
}
