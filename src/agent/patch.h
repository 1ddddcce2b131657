/* Rewrites words in a loaded object, also where the loader has made them read-only. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Start with `object` set and the rest zero. The loader must not be relocating the object. */
struct patch {
	const struct dl_phdr_info *object;
	uintptr_t start, end; /* what is writable only until patch_finish() */
	int protection;
};

/* Replaces `*word` if it holds `from`. Returns false if it cannot be made writable. */
bool patch_word(struct patch *patch, uintptr_t *word, uintptr_t from, uintptr_t to);
void patch_finish(struct patch *patch);
