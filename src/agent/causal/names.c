/* Gives binaries, runtime calls and progress points the same number in every process. */
#include <string.h>

#include "agent/causal/engine.h"
#include "base/hash.h"

static void name_publish(struct board_name *name, const char *prefix, const char *text)
{
	size_t size = strlen(prefix) + strlen(text) + 1;

	if (size >= BOARD_TEXT)
		return;

	size_t offset = (size_t)ADD(causal_board->text_used, (uint32_t)size) + 1;
	if (offset > BOARD_TEXT - size)
		return;
	stpcpy(stpcpy(causal_board->text + offset, prefix), text);
	STORE(name->text, (uint32_t)offset);
}

int names_find(struct board_name *names, size_t count, const char *prefix, const char *text)
{
	/* At 64 bits, a few thousand names can be told apart by their hashes alone. */
	uint64_t hash =
		hash_bytes(hash_bytes(HASH_START, prefix, strlen(prefix)), text, strlen(text)) |
		1ULL << 63;

	for (size_t probe = 0; probe < count; probe++) {
		size_t slot = (hash + probe) % count;
		uint64_t found = LOAD(names[slot].hash);

		if (!found && SWAP_IF(names[slot].hash, &found, hash)) {
			name_publish(&names[slot], prefix, text);
			return (int)slot;
		}
		if (found == hash)
			return (int)slot;
	}
	return -1;
}
