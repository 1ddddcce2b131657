/* The DWARF expressions that compilers, linkers and glibc put in call frame information. */
#pragma once

#include "unwind/registers.h"
#include "unwind/space.h"

/* `address` is that of its size. `*value` is on the stack at first, and gets the result. */
bool expression_evaluate(struct space *space, uintptr_t address, const struct registers *registers,
			 uintptr_t *value);
