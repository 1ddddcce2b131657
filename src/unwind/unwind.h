/*
 * Walks a thread's stack by the .eh_frame tables, so code needs no frame pointers. It allocates
 * nothing, takes no lock and survives any contents of memory. It may change errno.
 */
#pragma once

#include "unwind/cfi.h"
#include "unwind/modules.h"

#define UNWIND_DEPTH_LIMIT 8192
#define UNWIND_CACHE_BITS 9
#define UNWIND_CHECKED_SLOTS 16
#define UNWIND_BARREN_LIMIT 16

struct stack_frame {
	uintptr_t address; /* in a caller, inside the call instruction */
	const struct module *module;
};

/* For one thread at a time. Start with `modules` and `space` set, and the rest zero. */
struct unwinder {
	struct modules *modules;
	struct space space;
	size_t stack_size; /* how much the last walk went through */
	bool has_guessed;  /* that walk met code without call frame information */
	/* Where searches for a module have failed, and until when that is believed. */
	struct address_range barren[UNWIND_BARREN_LIMIT];
	size_t barren_count;
	uint64_t barren_until;
	const struct module *checked[UNWIND_CHECKED_SLOTS]; /* still loaded, as of this walk */
	struct unwind_site {
		uintptr_t address;
		const struct module *module;
		bool has_row;
		struct cfi_row row;
	} cache[1 << UNWIND_CACHE_BITS];
};

/*
 * Fills in UNWIND_DEPTH_LIMIT frames at most, innermost first, and sets `*depth`. At least the
 * stack pointer and the program counter must be known. Returns whether it reached the outermost.
 */
bool unwind(struct unwinder *unwinder, struct registers registers, struct stack_frame *frames,
	    size_t *depth);
