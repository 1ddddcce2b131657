#include "agent/dynamic.h"

#include "base/macro.h"

#define VERSION_HIDDEN 0x8000

static const ElfW(Dyn) *entry_find(const struct symbols *symbols, ElfW(Sxword) tag)
{
	for (const ElfW(Dyn) *entry = symbols->dynamic; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == tag)
			return entry;
	}
	return NULL;
}

static size_t entry_value(const struct symbols *symbols, ElfW(Sxword) tag)
{
	const ElfW(Dyn) *entry = entry_find(symbols, tag);

	return entry ? entry->d_un.d_val : 0;
}

size_t dynamic_symbol_count(const struct symbols *symbols)
{
	if (!symbols->gnu_hash)
		return symbols->sysv_hash[1];

	/* A GNU hash table does not say. Its last chain ends with the last symbol. */
	uint32_t bucket_count = symbols->gnu_hash[0];
	uint32_t first_hashed = symbols->gnu_hash[1];
	const uint32_t *buckets = symbols->gnu_hash + 4 + 2 * symbols->gnu_hash[2];
	uint32_t last = 0;

	for (uint32_t i = 0; i < bucket_count; i++)
		last = buckets[i] > last ? buckets[i] : last;
	if (last < first_hashed)
		return first_hashed;
	while (!(buckets[bucket_count + last - first_hashed] & 1))
		last++;
	return last + 1;
}

const ElfW(Sym) *dynamic_default_symbol(const struct symbols *symbols, const char *name)
{
	const ElfW(Sym) *found = symbols_find(symbols, name);
	const ElfW(Dyn) *entry = found ? entry_find(symbols, DT_VERSYM) : NULL;
	const ElfW(Versym) *versions = entry ? symbols_pointer(symbols, entry) : NULL;

	if (!versions || !(versions[found - symbols->table] & VERSION_HIDDEN))
		return found;
	for (size_t i = dynamic_symbol_count(symbols); i-- > 0;) {
		const ElfW(Sym) *symbol = &symbols->table[i];

		if (symbol->st_shndx != SHN_UNDEF && !(versions[i] & VERSION_HIDDEN) &&
		    streq(symbols->strings + symbol->st_name, name))
			return symbol;
	}
	return NULL;
}

static bool stores_plain_address(const ElfW(Rela) *relocation)
{
	uint32_t type = ELF64_R_TYPE(relocation->r_info);

	return (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64) &&
	       relocation->r_addend == 0 && relocation->r_offset % sizeof(uintptr_t) == 0;
}

void dynamic_walk_imports(const struct symbols *symbols,
			  void (*visit)(uintptr_t *slot, const ElfW(Sym) *symbol, void *data),
			  void *data)
{
	/* Relative relocations come first, and in a big library they are most of them. */
	const struct {
		const ElfW(Dyn) *entry;
		size_t first, size;
	} lists[] = {
		{ entry_find(symbols, DT_JMPREL), 0, entry_value(symbols, DT_PLTRELSZ) },
		{ entry_find(symbols, DT_RELA), entry_value(symbols, DT_RELACOUNT),
		  entry_value(symbols, DT_RELASZ) },
	};

	for (size_t list = 0; list < ARRAY_SIZE(lists); list++) {
		if (!lists[list].entry)
			continue;

		const ElfW(Rela) *relocations = symbols_pointer(symbols, lists[list].entry);
		for (size_t i = lists[list].first; i < lists[list].size / sizeof(*relocations);
		     i++) {
			if (stores_plain_address(&relocations[i]))
				visit((uintptr_t *)(symbols->base + relocations[i].r_offset),
				      &symbols->table[ELF64_R_SYM(relocations[i].r_info)], data);
		}
	}
}
