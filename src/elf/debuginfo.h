/*
 * Names and source lines for the code in one ELF file, from its symbols and DWARF, also where those
 * are in a separate debug file. Addresses are the file's own. Names come demangled, and as interned
 * strings, so equal ones are one pointer.
 */
#pragma once

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct debuginfo debuginfo_t;

struct source_frame {
	const char *function; /* null if unknown */
	const char *file;     /* likewise */
	int line;
};

/* With a build ID, refuses a file that has been replaced by another build. */
struct debuginfo *debuginfo_open(const char *path, const uint8_t *build_id, size_t build_id_size,
				 GError **error);
void debuginfo_close(struct debuginfo *info);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(debuginfo_t, debuginfo_close)

/*
 * The source_frames at `address`: inlined functions from the innermost outwards, then the function
 * that holds them. There is at least one. The next lookup reuses the array.
 */
const GArray *debuginfo_lookup(struct debuginfo *info, uint64_t address);

/* The function symbol that holds `address`, or else the next one. False if there is neither. */
bool debuginfo_next_function(struct debuginfo *info, uint64_t address, uint64_t *start,
			     uint64_t *end);

/* Within a function, lookups give one answer from `address` up to here. It may be UINT64_MAX. */
uint64_t debuginfo_next_change(struct debuginfo *info, uint64_t address);

/* For other questions to libdw. */
Dwfl_Module *debuginfo_module(const struct debuginfo *info);

/* Clones such as f.cold and f.isra.0 go by the name f. */
const char *debuginfo_symbol_name(const char *symbol);

/* Of a function or an inlined call; or null. */
const char *debuginfo_die_name(Dwarf_Die *die);
