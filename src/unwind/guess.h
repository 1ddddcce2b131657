/* Finds a caller from the stack and the machine code, where call frame information cannot. */
#pragma once

#include "unwind/cfi.h"

/*
 * The _init and _fini that the start files give every program and library have none, nor a frame
 * pointer: they only move the stack pointer by a word. False for any other code.
 */
bool guess_init_caller(struct space *space, struct registers *registers);

/* For other code without any: follows the frame pointer. `is_leaf`: it may have made no frame at
 * all. */
bool guess_caller(struct space *space, bool is_leaf, struct registers *registers);

/*
 * Of a sleeping thread the kernel shows only the stack pointer and the program counter. This finds
 * %rbp, for a frame that is based on it.
 */
bool guess_frame_pointer(struct space *space, const struct cfi_row *row,
			 struct registers *registers);
