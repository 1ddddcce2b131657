/* Reads the memory of this process or another one. A wild address is an error, never a fault. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define SPACE_PAGE 4096U
#define SPACE_SLOTS 32

/* What is read is the program's, which a sanitizer would take for our own access. */
#define READS_ANY_MEMORY __attribute__((no_sanitize("address", "thread")))

/* The top of a stack as it once was, in a circular buffer. */
struct stack_copy {
	uintptr_t address;
	size_t size;
	const uintptr_t *words;
	size_t first_index, index_mask;
};

struct space {
	const struct stack_copy *stack; /* null: the stack is read as it is now */
	pid_t pid;                      /* 0: this process */
	uint8_t (*copies)[SPACE_PAGE];  /* for another process, room for SPACE_SLOTS pages */
	uintptr_t pages[SPACE_SLOTS];   /* those that have proved readable, plus one */
};

/* Memory may have been changed or unmapped since the last read. */
static inline void space_forget(struct space *space)
{
	for (size_t i = 0; i < SPACE_SLOTS; i++)
		space->pages[i] = 0;
}

static inline bool space_has_page(const struct space *space, uintptr_t address)
{
	return space->pages[address / SPACE_PAGE % SPACE_SLOTS] ==
	       address - address % SPACE_PAGE + 1;
}

/* The byte at `address`, and those after it on its page, until the next read; or null. */
const uint8_t *space_view(struct space *space, uintptr_t address);

bool space_read(struct space *space, uintptr_t address, void *buffer, size_t size);
bool space_word(struct space *space, uintptr_t address, uintptr_t *word);

/* For what a thread changes as it runs, as opposed to code and tables. */
static inline READS_ANY_MEMORY bool space_stack_word(struct space *space, uintptr_t address,
						     uintptr_t *word)
{
	const struct stack_copy *stack = space->stack;

	if (!stack) {
		if (!address || address % sizeof(*word) != 0 || space->pid ||
		    !space_has_page(space, address))
			return space_word(space, address, word);
		*word = *(const uintptr_t *)address;
		return true;
	}

	size_t index = (address - stack->address) / sizeof(*word);
	if (index >= stack->size / sizeof(*word) || (address - stack->address) % sizeof(*word) != 0)
		return false;
	*word = stack->words[(stack->first_index + index) & stack->index_mask];
	return true;
}

/* Reads DWARF's numbers one after another. After a failure they are all 0. */
struct cursor {
	struct space *space;
	uintptr_t at;
	bool failed;
};

uint64_t cursor_unsigned(struct cursor *cursor, size_t size);
int64_t cursor_signed(struct cursor *cursor, size_t size);
uint64_t cursor_uleb(struct cursor *cursor);
int64_t cursor_sleb(struct cursor *cursor);
