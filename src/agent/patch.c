#include "agent/patch.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/objects.h"

static uintptr_t page_floor(uintptr_t address)
{
	return address & ~((uintptr_t)getpagesize() - 1);
}

static struct address_range segment_range(const struct dl_phdr_info *object,
					  const ElfW(Phdr) *segment)
{
	uintptr_t start = object->dlpi_addr + segment->p_vaddr;

	return (struct address_range){ page_floor(start), start + segment->p_memsz };
}

/* The loader protects only the whole pages of it. */
static struct address_range relro_range(const struct dl_phdr_info *object)
{
	struct address_range range = { 0 };

	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		if (object->dlpi_phdr[i].p_type == PT_GNU_RELRO)
			range = segment_range(object, &object->dlpi_phdr[i]);
	}
	range.end = page_floor(range.end);
	return range;
}

/* Whole regions are opened, so that the kernel need not split a mapping. */
static bool patch_open(struct patch *patch, const void *address)
{
	const ElfW(Phdr) *segment = object_segment(patch->object, address);
	struct address_range range = relro_range(patch->object);
	int protection = PROT_READ;

	if (!segment)
		return false;
	if (!range_contains(range, address)) {
		if (segment->p_flags & PF_W)
			return true;
		range = segment_range(patch->object, segment);
		protection |= segment->p_flags & PF_X ? PROT_EXEC : 0;
	}

	patch_finish(patch);
	if (mprotect((void *)range.start, range.end - range.start, protection | PROT_WRITE) != 0)
		return false;
	patch->start = range.start;
	patch->end = range.end;
	patch->protection = protection;
	return true;
}

bool patch_word(struct patch *patch, uintptr_t *word, uintptr_t from, uintptr_t to)
{
	if (!range_contains((struct address_range){ patch->start, patch->end }, word) &&
	    !patch_open(patch, word))
		return false;
	__atomic_compare_exchange_n(word, &from, to, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
	return true;
}

void patch_finish(struct patch *patch)
{
	if (patch->end)
		mprotect((void *)patch->start, patch->end - patch->start, patch->protection);
	patch->start = patch->end = 0;
}
