/*
 * How other programs find their way into a live shim, whatever its build and even if its file is
 * gone: this struct lies in the shim's writable data, where its magic can be searched for.
 * It only grows at the end.
 */
#pragma once

#include <stdint.h>

#define SHIM_NAME "librocprofiler-register.so"
#define ANCHOR_MAGIC "rocreg anchor 1"

struct anchor {
	char magic[16];
	const struct anchor *self; /* tells the real thing from a stray copy of the magic */
	uint64_t size;
	char version[16];
	struct reason *const *reasons;

	const void *allocator;   /* a thread in this function's file must not be borrowed */
	const void *borrow_stub; /* see borrow.h; null on other processors */
	int32_t serves_attach;   /* set in the first copy, once it is fully loaded */
	int32_t attacher;        /* its PID as the target sees it; -1 if unknown; 0 if none */
};
