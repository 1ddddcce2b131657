/* A library, as the doctor and the attacher read it. Each name that it yields lies in the file. */
#include "elf/elf-file.h"
#include "fuzz/fuzz.h"

void fuzz_seeds(void)
{
	g_autofree char *bytes = NULL;
	gsize size;

	check(g_file_get_contents(SPECIMEN, &bytes, &size, NULL));
	seed_add(bytes, size);

	Elf64_Ehdr *header = (void *)bytes;
	size = header->e_shoff;
	header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	seed_add(bytes, size);

	Elf64_Phdr *last = (Elf64_Phdr *)(void *)(bytes + header->e_phoff) + header->e_phnum - 1;
	*last = (Elf64_Phdr){ .p_type = PT_INTERP, .p_offset = UINT64_MAX };
	check_refused(bytes, size);
}

static void check_name(const char *name, const char *image, size_t size)
{
	check(!name || memmem(image, size, name, strlen(name) + 1));
}

static void check_symbols(const struct elf_file *file, const struct elf_symbol_table *table,
			  const char *image, size_t size)
{
	struct elf_symbol symbol;

	for (size_t cursor = 0; elf_symbol_table_next(table, &cursor, &symbol);) {
		check_name(symbol.name, image, size);
		if (table == &file->dynamic_symbols && symbol.is_defined && symbol.is_visible)
			check(elf_file_exports(file, symbol.name, NULL));
		if (table == &file->dynamic_symbols && !symbol.is_defined)
			check(elf_file_imports(file, symbol.name));
	}
}

bool fuzz_one(const char *bytes, size_t size)
{
	g_autofree char *image = bytes_copy(bytes, size);
	GError *error = NULL;
	g_autoptr(elf_file_t) file = elf_file_parse(image, size, "input", &error);

	check(!error ||
	      (starts_with(error->message, "input is ") && !strchr(error->message, '\n')));
	if (!check_outcome(file != NULL, &error) || !file)
		return false;
	check(*elf_file_architecture(file));
	check_name(file->interpreter, image, size);
	check_name(file->soname, image, size);
	for (guint i = 0; i < file->needed->len; i++)
		check_name(file->needed->pdata[i], image, size);
	check_symbols(file, &file->dynamic_symbols, image, size);
	check_symbols(file, &file->all_symbols, image, size);
	return true;
}
