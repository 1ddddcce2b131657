#include "unwind/expression.h"

#define STACK_LIMIT 16

enum {
	OP_DEREF = 0x06,
	OP_CONST1U = 0x08,
	OP_CONST8S = 0x0f,
	OP_CONSTU = 0x10,
	OP_CONSTS = 0x11,
	OP_DUP = 0x12,
	OP_DROP = 0x13,
	OP_AND = 0x1a,
	OP_MINUS = 0x1c,
	OP_MUL = 0x1e,
	OP_OR = 0x21,
	OP_PLUS = 0x22,
	OP_PLUS_UCONST = 0x23,
	OP_SHL = 0x24,
	OP_SHR = 0x25,
	OP_GE = 0x2a,
	OP_LIT0 = 0x30,
	OP_LIT31 = 0x4f,
	OP_BREG0 = 0x70,
	OP_BREG31 = 0x8f,
};

struct machine {
	struct cursor cursor;
	const struct registers *registers;
	size_t depth;
	uintptr_t stack[STACK_LIMIT];
};

static void push(struct machine *machine, uintptr_t value)
{
	if (machine->depth < STACK_LIMIT)
		machine->stack[machine->depth++] = value;
	else
		machine->cursor.failed = true;
}

static uintptr_t pop(struct machine *machine)
{
	if (machine->depth > 0)
		return machine->stack[--machine->depth];
	machine->cursor.failed = true;
	return 0;
}

static uintptr_t combine(struct machine *machine, uint64_t opcode)
{
	uintptr_t right = pop(machine);
	uintptr_t left = pop(machine);

	switch (opcode) {
	case OP_AND:
		return left & right;
	case OP_OR:
		return left | right;
	case OP_PLUS:
		return left + right;
	case OP_MINUS:
		return left - right;
	case OP_MUL:
		return left * right;
	case OP_SHL:
		return right < 64 ? left << right : 0;
	case OP_SHR:
		return right < 64 ? left >> right : 0;
	default:
		machine->cursor.failed |= opcode != OP_GE;
		return (intptr_t)left >= (intptr_t)right;
	}
}

/* Takes an operation's inputs, and gives what it pushes. */
static uintptr_t operate(struct machine *machine, uint64_t opcode)
{
	struct cursor *cursor = &machine->cursor;
	uintptr_t value = 0;

	switch (opcode) {
	case OP_LIT0 ... OP_LIT31:
		return opcode - OP_LIT0;
	case OP_BREG0 ... OP_BREG31:
		cursor->failed |= !registers_get(machine->registers, opcode - OP_BREG0, &value);
		return value + cursor_sleb(cursor);
	case OP_CONST1U ... OP_CONST8S:
		value = 1U << (opcode - OP_CONST1U) / 2;
		return opcode % 2 ? (uintptr_t)cursor_signed(cursor, value)
				  : cursor_unsigned(cursor, value);
	case OP_CONSTU:
		return cursor_uleb(cursor);
	case OP_CONSTS:
		return cursor_sleb(cursor);
	case OP_PLUS_UCONST:
		value = pop(machine);
		return value + cursor_uleb(cursor);
	case OP_DEREF:
		if (!space_stack_word(cursor->space, pop(machine), &value))
			cursor->failed = true;
		return value;
	case OP_DUP:
		value = pop(machine);
		push(machine, value);
		return value;
	default:
		return combine(machine, opcode);
	}
}

bool expression_evaluate(struct space *space, uintptr_t address, const struct registers *registers,
			 uintptr_t *value)
{
	struct machine machine = { .cursor = { .space = space, .at = address },
				   .registers = registers };
	uint64_t size = cursor_uleb(&machine.cursor);
	uintptr_t start = machine.cursor.at;

	push(&machine, *value);
	while (machine.cursor.at - start < size && !machine.cursor.failed) {
		uint64_t opcode = cursor_unsigned(&machine.cursor, 1);

		if (opcode == OP_DROP)
			pop(&machine);
		else
			push(&machine, operate(&machine, opcode));
	}
	*value = pop(&machine);
	return !machine.cursor.failed;
}
