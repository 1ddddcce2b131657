/* A library's symbols and DWARF. Each address has a frame, and a walk over the code moves on. */
#include "elf/debuginfo.h"

#include <unistd.h>

#include "fuzz/fuzz.h"

#define STEP_LIMIT 200

void fuzz_seeds(void)
{
	seed_add_file(SPECIMEN);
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
