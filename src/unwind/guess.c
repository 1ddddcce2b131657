#include "unwind/guess.h"

#define WORD sizeof(uintptr_t)
#define FRAME_SIZE_LIMIT ((uintptr_t)1 << 20)
#define SCAN_LIMIT ((uintptr_t)64 * 1024)
#define PROLOGUE_LIMIT 48
#define INIT_BODY_LIMIT 32

#define CALL_DIRECT 0xe8
#define GROUP_INDIRECT 0xff /* a call if the next byte has 2 in its middle bits */
#define ENDBR64 0xfa1e0ff3
#define PREFIX_BND 0xf2
#define JUMP_THROUGH_RIP 0x25ff
#define SUB_RSP_BYTE 0xec8348
#define SUB_RSP_DWORD 0xec8148
#define SUB_RSP_8 0x08ec8348
#define ADD_RSP_8_RET 0xc308c48348

static uint64_t code_at(struct space *space, uintptr_t address, size_t size)
{
	return cursor_unsigned(&(struct cursor){ .space = space, .at = address }, size);
}

/* The length of an indirect call, from the two bytes after its opcode. */
static size_t indirect_call_size(uint8_t modrm, uint8_t sib)
{
	unsigned int mode = modrm >> 6;
	bool has_sib = mode != 3 && (modrm & 7) == 4;
	bool has_dword = mode == 2 || (mode == 0 && ((has_sib ? sib : modrm) & 7) == 5);

	return 2 + has_sib + (has_dword ? 4 : mode == 1);
}

static bool is_linkage_stub(struct space *space, uintptr_t address)
{
	if (code_at(space, address, 4) == ENDBR64)
		address += 4;
	if (code_at(space, address, 1) == PREFIX_BND)
		address++;
	return code_at(space, address, 2) == JUMP_THROUGH_RIP;
}

/* Whether the word in `slot` points just after a call. `*callee` is 0 unless the call names it. */
static bool holds_return_address(struct space *space, uintptr_t slot, uintptr_t *callee)
{
	uint8_t code[8];
	uintptr_t address;

	if (!space_stack_word(space, slot, &address) ||
	    !space_read(space, address - 7, code, sizeof(code)))
		return false;
	*callee = address + (int32_t)code_at(space, address - 4, 4);
	if (code[2] == CALL_DIRECT && space_view(space, *callee)) {
		if (is_linkage_stub(space, *callee))
			*callee = 0;
		return true;
	}
	*callee = 0;
	for (size_t size = 2; size <= 7; size++) {
		const uint8_t *call = code + 7 - size;

		if (call[0] == GROUP_INDIRECT && (call[1] >> 3 & 7) == 2 &&
		    indirect_call_size(call[1], call[2]) == size)
			return true;
	}
	return false;
}

static bool return_through(struct space *space, uintptr_t slot, struct registers *registers)
{
	uintptr_t callee;

	if (!holds_return_address(space, slot, &callee))
		return false;
	registers_set(registers, REGISTER_SP, slot + WORD);
	return space_stack_word(space, slot, &registers->value[REGISTER_PC]);
}

bool guess_init_caller(struct space *space, struct registers *registers)
{
	const uintptr_t pc = registers->value[REGISTER_PC];
	uintptr_t end = pc;

	while (end - pc < INIT_BODY_LIMIT && code_at(space, end, 5) != ADD_RSP_8_RET)
		end++;

	uintptr_t start = end;
	while (end - start < INIT_BODY_LIMIT && code_at(space, start - 4, 4) != SUB_RSP_8)
		start--;
	return end - pc < INIT_BODY_LIMIT && end - start < INIT_BODY_LIMIT && start <= pc &&
	       return_through(space, registers->value[REGISTER_SP] + WORD, registers);
}

bool guess_caller(struct space *space, bool is_leaf, struct registers *registers)
{
	uintptr_t sp = registers->value[REGISTER_SP];
	uintptr_t frame, top;

	if (is_leaf && return_through(space, sp, registers))
		return true;
	if (!registers_get(registers, REGISTER_RBP, &frame))
		return false;
	/* The prologue has pushed %rbp, and is yet to set it. */
	if (is_leaf && space_stack_word(space, sp, &top) && top == frame &&
	    return_through(space, sp + WORD, registers))
		return true;
	return frame - sp < FRAME_SIZE_LIMIT && return_through(space, frame + WORD, registers) &&
	       space_stack_word(space, frame, &registers->value[REGISTER_RBP]);
}

/* What the prologue pushes and subtracts. alloca() and realignment add to that. */
static uintptr_t least_frame_size(struct space *space, const struct cfi_row *row, uintptr_t pc)
{
	uintptr_t pushed = 2 * WORD;

	for (const struct rule *rule = row->rules; rule < row->rules + row->count; rule++) {
		if (rule->kind == RULE_AT_OFFSET && rule->operand < -(int32_t)pushed)
			pushed = -(intptr_t)rule->operand;
	}
	for (uintptr_t at = row->function; at < row->function + PROLOGUE_LIMIT && at < pc; at++) {
		if (code_at(space, at, 3) == SUB_RSP_BYTE)
			return pushed + code_at(space, at + 3, 1);
		if (code_at(space, at, 3) == SUB_RSP_DWORD)
			return pushed + code_at(space, at + 3, 4);
	}
	return pushed;
}

bool guess_frame_pointer(struct space *space, const struct cfi_row *row,
			 struct registers *registers)
{
	uintptr_t expected = registers->value[REGISTER_SP] - WORD +
			     least_frame_size(space, row, registers->value[REGISTER_PC]);
	uintptr_t best = 0;
	uintptr_t callee;

	/* Earlier calls have left their return addresses in a frame's unused parts. */
	for (uintptr_t slot = expected; slot - expected < SCAN_LIMIT && space_view(space, slot);
	     slot += WORD) {
		if (!holds_return_address(space, slot, &callee))
			continue;

		bool is_sure = callee == row->function || (slot == expected && !callee);
		if (is_sure || !best)
			best = slot;
		if (is_sure)
			break;
	}
	if (best)
		registers_set(registers, REGISTER_RBP, best + WORD - row->cfa.operand);
	return best != 0;
}
