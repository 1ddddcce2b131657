/* The part of opening a file that reads its dynamic segment. */
#pragma once

#include "elf/elf-file.h"

/* Returns false if it is damaged. */
bool elf_dynamic_read(struct elf_file *file, const GElf_Phdr *segment);

/* The string at `offset`, or null if it does not end inside the table. */
const char *elf_string_at(const Elf_Data *strings, uint64_t offset);
