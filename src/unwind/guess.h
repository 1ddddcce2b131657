/* Finds a caller from the stack and the machine code, where call frame information cannot. */
#pragma once

#include "unwind/cfi.h"

/* For code without any: follows the frame pointer. `is_leaf`: it may have made no frame at all. */
bool guess_caller(struct space *space, bool is_leaf, struct registers *registers);

/*
 * Of a sleeping thread the kernel shows only the stack pointer and the program counter. This finds
 * %rbp, for a frame that is based on it.
 */
bool guess_frame_pointer(struct space *space, const struct cfi_row *row,
			 struct registers *registers);
