/* The dynamic section of a loaded object, read in place: no file is opened and no code runs. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct symbols {
	uintptr_t base;
	const ElfW(Dyn) *dynamic;
	const ElfW(Sym) *table;
	const char *strings;
	const uint32_t *gnu_hash;
	const uint32_t *sysv_hash;
};

/* Returns false for an object without dynamic symbols. */
bool symbols_open(struct symbols *symbols, const struct dl_phdr_info *object);

typedef void symbols_visit_fn(const struct symbols *symbols, void *data);

/* Like objects_walk, but past the first `skipped`. Returns how many objects there are in all. */
size_t symbols_walk(size_t skipped, symbols_visit_fn *visit, void *data);

/* The symbol of that name which this very object defines, or null. */
const ElfW(Sym) *symbols_find(const struct symbols *symbols, const char *name);

/* The same for searches through many objects, with the result of symbols_hash(name). */
const ElfW(Sym) *symbols_find_hashed(const struct symbols *symbols, const char *name,
				     uint32_t hash);
uint32_t symbols_hash(const char *name);

/* Steps through what an object needs. Start with *cursor 0; null marks the end. */
const char *symbols_next_required_import(const struct symbols *symbols, size_t *cursor);

static inline void *symbols_address(const struct symbols *symbols, const ElfW(Sym) *symbol)
{
	return (void *)(symbols->base + symbol->st_value);
}

/* The address in a dynamic entry. glibc relocates most in place; musl and the vDSO do not. */
static inline const void *symbols_pointer(const struct symbols *symbols, const ElfW(Dyn) *entry)
{
	uintptr_t address = entry->d_un.d_ptr;

	return (const void *)(address < symbols->base ? address + symbols->base : address);
}
