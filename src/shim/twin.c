#include "shim/twin.h"

#include "base/reasons.h"
#include "shim/discovery.h"

/* AMD's library lacks it. */
static const char mark[] = "rocprofiler_register_subscribe";

/* The linker defines it, but only glibc declares it. */
extern const ElfW(Dyn) own_dynamic[] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));

static enum {
	UNKNOWN,
	FIRST,
	LATER
} rank;
static struct symbols first_copy;

void twin_consider(const struct symbols *symbols)
{
	static uint32_t hash;

	if (rank != UNKNOWN)
		return;
	hash = hash ? hash : symbols_hash(mark);
	if (!symbols_find_hashed(symbols, mark, hash))
		return;
	first_copy = *symbols;
	__atomic_store_n(&rank, symbols->dynamic == own_dynamic ? FIRST : LATER, __ATOMIC_RELEASE);
	if (rank == LATER)
		reason_record(REASON_SECOND_COPY, 0, object_label(object_name_at(symbols->dynamic)),
			      NULL, NULL);
}

bool twin_is_first(void)
{
	if (__atomic_load_n(&rank, __ATOMIC_ACQUIRE) == UNKNOWN)
		discovery_scan();
	return rank != LATER;
}

void *twin_function(const char *name)
{
	const ElfW(Sym) *symbol = twin_is_first() ? NULL : symbols_find(&first_copy, name);

	return symbol ? symbols_address(&first_copy, symbol) : NULL;
}
