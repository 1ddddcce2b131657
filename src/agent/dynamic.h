/* The parts of a loaded object's dynamic section that only the import wrapper needs. */
#pragma once

#include "base/symbols.h"

/* How many entries the symbol table has. */
size_t dynamic_symbol_count(const struct symbols *symbols);

/* The definition that a new program would link to, where `name` has several versions; or NULL. */
const ElfW(Sym) *dynamic_default_symbol(const struct symbols *symbols, const char *name);

/* Visits each word in which the loader puts the plain address of a symbol. */
void dynamic_walk_imports(const struct symbols *symbols,
			  void (*visit)(uintptr_t *slot, const ElfW(Sym) *symbol, void *data),
			  void *data);
