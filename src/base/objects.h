/* The executable and the libraries that are loaded in this process. */
#pragma once

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Counts of loads and unloads so far. While both stand still, so does the set of objects. */
struct generation {
	unsigned long long loads;
	unsigned long long unloads;
};

struct address_range {
	uintptr_t start;
	uintptr_t end;
};

/* An object as it was, for use after the walk that found it. */
struct object_copy {
	struct dl_phdr_info info; /* its pointers are good only while the object is loaded */
	struct address_range range;
	char name[PATH_MAX]; /* the loader's; empty for the executable */
};

/*
 * Visits objects in load order until `visit` returns non-zero, and returns that value. No object
 * is unmapped meanwhile. `visit` must not call dlopen, dlsym or their kin.
 */
int objects_walk(int (*visit)(struct dl_phdr_info *object, size_t size, void *data), void *data);

/* Calls `work` once, on the same terms. It may walk the objects. */
void objects_hold(void (*work)(struct generation now, void *data), void *data);

struct generation objects_generation(void);

/* Call it inside objects_hold, unless `address` is in an object that stays loaded. */
bool objects_locate(const void *address, struct dl_phdr_info *object);

bool objects_find(const void *address, struct object_copy *copy);

struct address_range object_range(const struct dl_phdr_info *object);

/* The loaded segment that holds `address`, or null. */
const ElfW(Phdr) *object_segment(const struct dl_phdr_info *object, const void *address);

/* What the loader makes read-only once it has relocated the object, if in whole pages. */
struct address_range object_relro(const struct dl_phdr_info *object);

/* The loader's name for an object; for the executable, as it was started. */
const char *object_label(const char *name);

/*
 * Keeps the object loaded until dlclose on the result. Waits while another thread is still loading
 * it. Returns null if the object of that name is no longer at `base`.
 */
void *object_pin(const char *name, uintptr_t base);

/* The loader's name for the object at `address`, which must stay loaded; or "". */
const char *object_name_at(const void *address);

/* Shows a loaded object's symbols to everyone, and keeps it for good. */
void object_make_global(const char *name);

/* dlsym that leaves no message behind for the host's next dlerror. */
void *object_symbol(void *handle, const char *name);

static inline struct address_range segment_range(const struct dl_phdr_info *object,
						 const ElfW(Phdr) *segment)
{
	uintptr_t start = object->dlpi_addr + segment->p_vaddr;

	return (struct address_range){ start, start + segment->p_memsz };
}

static inline bool range_contains(struct address_range range, const void *address)
{
	return (uintptr_t)address - range.start < range.end - range.start;
}

static inline bool generation_equals(struct generation a, struct generation b)
{
	return a.loads == b.loads && a.unloads == b.unloads;
}
