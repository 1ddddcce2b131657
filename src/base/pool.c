#include "base/pool.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/guard.h"

/* The address sanitizer should see every block on its own. */
#ifdef __SANITIZE_ADDRESS__
enum {
	POOL_WORDS = 1
};
#else
enum {
	POOL_WORDS = 256
};
#endif

static uint64_t pool[POOL_WORDS];
static size_t words_used;

void *pool_alloc(size_t size)
{
	size_t words = (size + sizeof(pool[0]) - 1) / sizeof(pool[0]);
	void *memory = NULL;

	guard_lock();
	if (words < POOL_WORDS - words_used) {
		memory = pool + words_used;
		words_used += words;
	}
	guard_unlock();
	return memory ? memory : calloc(1, size);
}

void pool_free(void *memory)
{
	if ((uintptr_t)memory - (uintptr_t)pool >= sizeof(pool))
		free(memory);
}

char *pool_copy(struct span text)
{
	char *copy = pool_alloc(text.length + 1);

	if (copy)
		span_copy(text, copy, text.length + 1);
	return copy;
}
