/* Reads by segments, as the loader does: a file without section headers loads all the same. */
#include "elf/elf-dynamic.h"

#include <string.h>

const char *elf_string_at(const Elf_Data *strings, uint64_t offset)
{
	const char *start;

	if (!strings || offset >= strings->d_size)
		return NULL;
	start = (const char *)strings->d_buf + offset;
	return memchr(start, '\0', strings->d_size - offset) ? start : NULL;
}

static Elf_Data *data_at(Elf *elf, uint64_t address, uint64_t size, Elf_Type type)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t inside = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && inside < segment.p_filesz)
			return elf_getdata_rawchunk(elf, (int64_t)(segment.p_offset + inside), size,
						    type);
	}
	return NULL;
}

static bool next_entry(Elf_Data *entries, int *cursor, GElf_Dyn *entry)
{
	return gelf_getdyn(entries, (*cursor)++, entry) && entry->d_tag != DT_NULL;
}

static uint64_t value_of(Elf_Data *entries, int64_t tag)
{
	GElf_Dyn entry;

	for (int cursor = 0; next_entry(entries, &cursor, &entry);) {
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	}
	return 0;
}

/* No entry gives the symbol table's size, but every linker puts another table right behind it. */
static bool read_symbols(struct elf_file *file, Elf_Data *entries, Elf_Data *strings)
{
	static const int64_t followers[] = { DT_STRTAB, DT_HASH,    DT_GNU_HASH,
					     DT_VERSYM, DT_VERNEED, DT_VERDEF };
	const size_t entry_size = gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	const uint64_t start = value_of(entries, DT_SYMTAB);
	struct elf_symbol_table *table = &file->dynamic_symbols;
	uint64_t end = UINT64_MAX;

	for (size_t i = 0; i < G_N_ELEMENTS(followers); i++) {
		uint64_t address = value_of(entries, followers[i]);

		if (address > start && address < end)
			end = address;
	}
	table->count = (end - start) / entry_size;
	table->names = strings;
	table->symbols = data_at(file->elf, start, table->count * entry_size, ELF_T_SYM);
	return table->symbols != NULL;
}

bool elf_dynamic_read(struct elf_file *file, const GElf_Phdr *segment)
{
	Elf_Data *entries = elf_getdata_rawchunk(file->elf, (int64_t)segment->p_offset,
						 segment->p_filesz, ELF_T_DYN);
	Elf_Data *strings = data_at(file->elf, value_of(entries, DT_STRTAB),
				    value_of(entries, DT_STRSZ), ELF_T_BYTE);
	GElf_Dyn entry;

	if (!entries || !strings)
		return false;
	for (int cursor = 0; next_entry(entries, &cursor, &entry);) {
		const char *name;

		file->has_auditor |= entry.d_tag == DT_AUDIT || entry.d_tag == DT_DEPAUDIT;
		if (entry.d_tag != DT_NEEDED && entry.d_tag != DT_SONAME)
			continue;
		name = elf_string_at(strings, entry.d_un.d_val);
		if (!name)
			return false;
		if (entry.d_tag == DT_SONAME)
			file->soname = name;
		else
			g_ptr_array_add(file->needed, (char *)name);
	}
	if (file->kind == ELF_KIND_LIBRARY && value_of(entries, DT_FLAGS_1) & DF_1_PIE)
		file->kind = ELF_KIND_PROGRAM;
	return file->dynamic_symbols.symbols || read_symbols(file, entries, strings);
}
