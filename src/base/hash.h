/* Hashes for tables that never leave the machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* FNV-1a. Begin with HASH_START, or go on from an earlier result. */
static inline uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
	return hash;
}

/* Spreads counts and addresses over `bits` bits, from 1 to 64. */
static inline uint64_t hash_word(uint64_t word, unsigned int bits)
{
	return word * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}
