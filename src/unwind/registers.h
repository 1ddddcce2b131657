/* The registers of x86-64, by their DWARF numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	REGISTER_RBP = 6,
	REGISTER_SP = 7,
	REGISTER_PC = 16,
	REGISTER_COUNT,
};

struct registers {
	uintptr_t value[REGISTER_COUNT];
	uint32_t known; /* a bit for each */
};

static inline bool registers_get(const struct registers *registers, uint64_t number,
				 uintptr_t *value)
{
	if (number >= REGISTER_COUNT || !(registers->known >> number & 1))
		return false;
	*value = registers->value[number];
	return true;
}

static inline void registers_set(struct registers *registers, unsigned int number, uintptr_t value)
{
	registers->value[number] = value;
	registers->known |= 1U << number;
}
