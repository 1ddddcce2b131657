/*
 * Sends calls between libraries to wrappers of ours, until the session ends.
 *
 * The function's entry in its own library's symbol table is pointed at the wrapper, and so is each
 * import that is already bound. The loader does the rest itself: lazy binding, dlsym, and libraries
 * that come later, from their first constructor on. dlopen and dlsym are not wrapped, so they see
 * the same caller, RUNPATH and namespace as ever.
 *
 * The agent's own calls, and a library's direct calls to itself, reach the real function. A program
 * may have kept a wrapper's address, so outside a session a wrapper must just pass the call on.
 */
#pragma once

#include "agent/patch.h"
#include "base/symbols.h"

typedef void (*function_t)(void);

struct import {
	const char *name;
	function_t wrapper;
	void *original; /* the address of a function pointer, which is set before any call arrives
			 */
};

/*
 * Wraps these functions, each in the first library that defines it, now or later. Programs that ask
 * for an old version with other code keep it. `imports` must be static. Call from a mode's `start`.
 */
void imports_wrap(const struct import *imports, size_t count);

/* For wrapping functions whose names are not known beforehand. */
struct library {
	const struct dl_phdr_info *object;
	struct symbols symbols;
	struct patch patch;
};

/* Shows `visit` each library, now and later, perhaps twice. It must not call the loader. */
void imports_watch(void (*visit)(struct library *library));

/* Whether `symbol` is a plain function of this library that is not wrapped yet. */
bool library_can_wrap(const struct library *library, const ElfW(Sym) *symbol);
void library_wrap(struct library *library, const ElfW(Sym) *symbol, function_t wrapper);

/* For entry.c and session.c. */
void imports_catch_up(void);
void imports_restore(void);
