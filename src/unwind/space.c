#include "unwind/space.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/remote.h"

/* The kernel reads the new mask before it refuses the operation: no cheaper call tests an address.
 */
static bool is_readable(uintptr_t address)
{
	return syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) < 0 &&
	       errno == EINVAL;
}

const uint8_t *space_view(struct space *space, uintptr_t address)
{
	uintptr_t page = address - address % SPACE_PAGE;
	size_t slot = page / SPACE_PAGE % SPACE_SLOTS;

	if (!space_has_page(space, address)) {
		space->pages[slot] = 0;
		if (space->pid ? remote_read(space->pid, (void *)page, space->copies[slot],
					     SPACE_PAGE) != 0
			       : !is_readable(address & ~(uintptr_t)7))
			return NULL;
		space->pages[slot] = page + 1;
	}
	return space->pid ? space->copies[slot] + (address - page) : (const uint8_t *)address;
}

READS_ANY_MEMORY bool space_read(struct space *space, uintptr_t address, void *buffer, size_t size)
{
	const uint8_t *from = NULL;

	for (size_t i = 0; i < size; i++) {
		if (!from || (address + i) % SPACE_PAGE == 0)
			from = space_view(space, address + i);
		if (!from)
			return false;
		((uint8_t *)buffer)[i] = *from++;
	}
	return true;
}

READS_ANY_MEMORY bool space_word(struct space *space, uintptr_t address, uintptr_t *word)
{
	if (address % sizeof(*word) != 0)
		return space_read(space, address, word, sizeof(*word));

	const void *from = space_view(space, address);
	if (from)
		*word = *(const uintptr_t *)from;
	return from != NULL;
}

uint64_t cursor_unsigned(struct cursor *cursor, size_t size)
{
	uint64_t value = 0;

	if (!cursor->failed && !space_read(cursor->space, cursor->at, &value, size))
		cursor->failed = true;
	cursor->at += size;
	return cursor->failed ? 0 : value;
}

static int64_t sign_extend(uint64_t value, size_t bits)
{
	return bits == 0 || bits >= 64 ? (int64_t)value
				       : (int64_t)(value << (64 - bits)) >> (64 - bits);
}

int64_t cursor_signed(struct cursor *cursor, size_t size)
{
	return sign_extend(cursor_unsigned(cursor, size), 8 * size);
}

uint64_t cursor_uleb(struct cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		uint64_t byte = cursor_unsigned(cursor, 1);

		value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cursor->failed = true;
	return 0;
}

int64_t cursor_sleb(struct cursor *cursor)
{
	uintptr_t start = cursor->at;
	uint64_t value = cursor_uleb(cursor);

	return sign_extend(value, 7 * (cursor->at - start));
}
