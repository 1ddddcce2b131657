/*
 * Call frame information: what .eh_frame says about one instruction. The format is that of DWARF 5,
 * section 6.4, with the changes in the Linux Standard Base, chapter 10.6.
 */
#pragma once

#include "unwind/registers.h"
#include "unwind/space.h"

enum rule_kind {
	RULE_SAME,
	RULE_UNDEFINED,
	RULE_AT_OFFSET, /* from the CFA */
	RULE_IS_OFFSET,
	RULE_IN_REGISTER,
	RULE_AT_EXPRESSION, /* whose address, less that of the table, is the operand */
	RULE_IS_EXPRESSION,
};

struct rule {
	int32_t operand;
	uint8_t kind;
	uint8_t number; /* the register that it restores; for the CFA, the one that it is based on
			 */
};

struct cfi_row {
	uintptr_t function; /* where the code that this belongs to begins */
	struct rule cfa;    /* RULE_IS_OFFSET or RULE_IS_EXPRESSION */
	bool is_signal_frame;
	bool is_outermost;
	bool is_plain; /* it has only offsets, and registers that are saved at them */
	uint8_t count;
	struct rule rules[REGISTER_COUNT]; /* all but RULE_SAME */
};

/* `table` is the address of an .eh_frame_hdr. Returns false if it does not cover `pc`. */
bool cfi_find(struct space *space, uintptr_t table, uintptr_t pc, struct cfi_row *row);

/* Turns a frame's registers into its caller's. Fails if the CFA cannot be known. */
bool cfi_step(struct space *space, uintptr_t table, const struct cfi_row *row,
	      struct registers *registers);
