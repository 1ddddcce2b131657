/*
 * Zeroed memory. The first two kilobytes are static, which is all that a process without a tool
 * needs: its registrations then never wake the host's allocator, and cannot run out of memory.
 */
#pragma once

#include "base/span.h"

void *pool_alloc(size_t size) __attribute__((malloc));
void pool_free(void *memory);
char *pool_copy(struct span text) __attribute__((malloc));
