/* Memory that does not come from the program's allocator, so any context may ask for it. */
#pragma once

#include <stddef.h>
#include <sys/mman.h>

#define MEMORY_SPARSE_SIZE ((size_t)64 * 1024)

/* Zeroed, and resident only where touched. Returns NULL on failure. */
static inline void *memory_map(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		return NULL;
	/* Large ones side by side would get huge pages, all resident for the sake of a few bytes.
	 */
	if (size >= MEMORY_SPARSE_SIZE)
		madvise(memory, size, MADV_NOHUGEPAGE);
	return memory;
}

/* Lets go of a mapped file, leaving zeroed memory for a thread that may still write there. */
static inline void memory_cover(void *address, size_t size)
{
	(void)mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
		   -1, 0);
}
