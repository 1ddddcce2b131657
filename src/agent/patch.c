#include "agent/patch.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/objects.h"

static uintptr_t page_floor(uintptr_t address)
{
	return address & ~((uintptr_t)getpagesize() - 1);
}

/* Whole regions are opened, so that the kernel need not split a mapping. */
static bool patch_open(struct patch *patch, const void *address)
{
	const ElfW(Phdr) *segment = object_segment(patch->object, address);
	const struct address_range relro = object_relro(patch->object);
	struct address_range range = { page_floor(relro.start), page_floor(relro.end) };
	int protection = PROT_READ;

	if (!segment)
		return false;
	if (!range_contains(range, address)) {
		if (segment->p_flags & PF_W)
			return true;
		range = segment_range(patch->object, segment);
		range.start = page_floor(range.start);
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
