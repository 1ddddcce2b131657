/*
 * The files that hold a process's code, each found when an address in it is first asked for. This
 * asks nothing of the loader and takes no lock, so a signal handler may use it at any moment.
 */
#pragma once

#include "base/objects.h"
#include "unwind/space.h"

#define BUILD_ID_LIMIT 32
#define MODULE_LIMIT 16384

/* One file at one address. It outlives its unloading. */
struct module {
	uint32_t id;      /* below MODULE_LIMIT; 0 is code that comes from no file */
	uintptr_t bias;   /* an address here, less this, is the address in the ELF file */
	const char *path; /* or a name in brackets, such as "[vdso]" */
	uint8_t build_id[BUILD_ID_LIMIT];
	uint8_t build_id_size;

	uintptr_t start, size; /* of its code */
	uintptr_t table;       /* its .eh_frame_hdr, or 0 */
	/* Bytes that tell it from a library that is loaded in its place later. */
	uintptr_t mark;
	uint32_t mark_size;
	uint64_t mark_hash;
};

extern const struct module module_anonymous;

/* Threads may share one. Returns null if memory is out. */
struct modules *modules_new(void);
void modules_free(struct modules *modules);

bool module_is_loaded(const struct module *module, struct space *space);

/* Among those found so far; or null. */
const struct module *modules_find(struct modules *modules, struct space *space, uintptr_t address);

/*
 * Reads /proc/PID/maps, which is slow. Returns null if no ELF file has code there, and then none
 * has anywhere in `barren`.
 */
const struct module *modules_discover(struct modules *modules, struct space *space,
				      uintptr_t address, struct address_range *barren);
