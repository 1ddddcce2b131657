#include "shim/twin.h"

#include "base/guard.h"
#include "base/objects.h"
#include "base/reasons.h"
#include "base/symbols.h"
#include "shim/shim.h"

/* AMD's library lacks it. */
static const char mark[] = "rocprofiler_register_subscribe";

static enum {
	UNKNOWN,
	FIRST,
	LATER
} rank;
static struct symbols first_copy;

static int find_first_copy(struct dl_phdr_info *object, UNUSED size_t size, void *data)
{
	if (!symbols_open(&first_copy, object) ||
	    !symbols_find_hashed(&first_copy, mark, *(const uint32_t *)data))
		return UNKNOWN;
	if (object_segment(object, &rank))
		return FIRST;
	reason_record(REASON_SECOND_COPY, 0, object_label(object->dlpi_name), NULL, NULL);
	return LATER;
}

bool twin_is_first(void)
{
	if (__atomic_load_n(&rank, __ATOMIC_ACQUIRE) == UNKNOWN) {
		uint32_t hash = symbols_hash(mark);

		guard_lock();
		if (rank == UNKNOWN)
			__atomic_store_n(&rank,
					 objects_walk(find_first_copy, &hash) == LATER ? LATER
										       : FIRST,
					 __ATOMIC_RELEASE);
		guard_unlock();
	}
	return rank == FIRST;
}

void *twin_function(const char *name)
{
	const ElfW(Sym) *symbol = twin_is_first() ? NULL : symbols_find(&first_copy, name);

	return symbol ? symbols_address(&first_copy, symbol) : NULL;
}
