/* A library's symbols and DWARF. Each address has a frame, and a walk over the code moves on. */
#include "elf/debuginfo.h"

#include <unistd.h>

#include "elf/elf-file.h"
#include "fuzz/fuzz.h"

#define STEP_LIMIT 200

void fuzz_seeds(void)
{
	g_autofree char *bytes = NULL;
	gsize size;

	check(g_file_get_contents(SPECIMEN, &bytes, &size, NULL));
	seed_add(bytes, size);

	/* Its function ends before it begins. libelf's tables are the bytes themselves. */
	g_autoptr(elf_file_t) file = elf_file_parse(bytes, size, "specimen", NULL);
	Elf64_Sym *symbols = file->all_symbols.symbols->d_buf;
	for (size_t i = 0; i < file->all_symbols.count; i++)
		symbols[i].st_size = UINT64_MAX;
	check_refused(bytes, size);
}

bool fuzz_one(const char *bytes, size_t size)
{
	GError *error = NULL;
	uint64_t address = 0, start, end;
	bool has_lines = false;

	unlink("input.so");
	file_write_at("input.so", 0, bytes, size);

	g_autoptr(debuginfo_t) info = debuginfo_open("input.so", NULL, 0, &error);
	if (!check_outcome(info != NULL, &error))
		return false;
	for (int i = 0; i < STEP_LIMIT && debuginfo_next_function(info, address, &start, &end);
	     i++) {
		address = MAX(address, start);

		const GArray *frames = debuginfo_lookup(info, address);
		check(frames->len > 0);
		has_lines |= g_array_index(frames, struct source_frame, 0).line > 0;

		uint64_t next = debuginfo_next_change(info, address);
		check(next > address && end > address);
		address = MIN(next, end);
	}
	return has_lines;
}
