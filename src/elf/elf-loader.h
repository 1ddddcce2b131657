/*
 * Asks the system's loader where libraries are, as ldd does: it alone knows its cache, its search
 * rules and symbol versions. It lists them in a process of its own, and runs none of their code.
 */
#pragma once

#include "elf/elf-file.h"

/* Null members stand for our own. */
struct elf_search {
	const char *folder; /* the working folder, which relative results start from */
	const char *library_path;
};

/* Whether it links anything, and can be listed safely. */
bool elf_loader_can_list(const struct elf_file *file);

/*
 * Visits all that the file at `path` links, directly or not; `found` is null for a missing library.
 * Returns any other complaint of the loader, such as a version that is lacking, or null.
 */
char *elf_loader_list(const struct elf_search *search, const char *path,
		      void (*visit)(const char *name, const char *found, void *data), void *data);

/* The file that `program` (null: ours) would get for a bare name, or null. */
char *elf_loader_find(const struct elf_search *search, const char *program, const char *name);
