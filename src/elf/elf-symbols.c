#include "base/macro.h"
#include "elf/elf-dynamic.h"

bool elf_symbol_table_next(const struct elf_symbol_table *table, size_t *cursor,
			   struct elf_symbol *symbol)
{
	GElf_Sym raw;

	while (*cursor < table->count && gelf_getsym(table->symbols, (int)(*cursor)++, &raw)) {
		const char *name = elf_string_at(table->names, raw.st_name);
		const int visibility = GELF_ST_VISIBILITY(raw.st_other);
		const int type = GELF_ST_TYPE(raw.st_info);

		if (!name || !*name)
			continue;
		*symbol = (struct elf_symbol){
			.name = name,
			.address = raw.st_value,
			.size = raw.st_size,
			.is_function = type == STT_FUNC || type == STT_GNU_IFUNC,
			.is_defined = raw.st_shndx != SHN_UNDEF,
			.is_weak = GELF_ST_BIND(raw.st_info) == STB_WEAK,
			.is_visible = GELF_ST_BIND(raw.st_info) != STB_LOCAL &&
				      (visibility == STV_DEFAULT || visibility == STV_PROTECTED),
		};
		return true;
	}
	return false;
}

bool elf_file_exports(const struct elf_file *file, const char *name, struct elf_symbol *symbol)
{
	struct elf_symbol found;

	for (size_t cursor = 0; elf_symbol_table_next(&file->dynamic_symbols, &cursor, &found);) {
		if (!found.is_defined || !found.is_visible || !streq(found.name, name))
			continue;
		if (symbol)
			*symbol = found;
		return true;
	}
	return false;
}

bool elf_file_imports(const struct elf_file *file, const char *name)
{
	struct elf_symbol found;

	for (size_t cursor = 0; elf_symbol_table_next(&file->dynamic_symbols, &cursor, &found);) {
		if (!found.is_defined && streq(found.name, name))
			return true;
	}
	return false;
}
