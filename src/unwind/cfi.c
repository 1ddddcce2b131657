#include "unwind/cfi.h"

#define REMEMBERED_LIMIT 8
#define ENTRY_SIZE_LIMIT (1U << 24)

enum {
	CFA_NOP,
	CFA_SET_LOC,
	CFA_ADVANCE_LOC1,
	CFA_ADVANCE_LOC2,
	CFA_ADVANCE_LOC4,
	CFA_OFFSET_EXTENDED,
	CFA_RESTORE_EXTENDED,
	CFA_UNDEFINED,
	CFA_SAME_VALUE,
	CFA_REGISTER,
	CFA_REMEMBER_STATE,
	CFA_RESTORE_STATE,
	CFA_DEF_CFA,
	CFA_DEF_CFA_REGISTER,
	CFA_DEF_CFA_OFFSET,
	CFA_DEF_CFA_EXPRESSION,
	CFA_EXPRESSION,
	CFA_OFFSET_EXTENDED_SF,
	CFA_DEF_CFA_SF,
	CFA_DEF_CFA_OFFSET_SF,
	CFA_VAL_OFFSET,
	CFA_VAL_OFFSET_SF,
	CFA_VAL_EXPRESSION,
	CFA_GNU_ARGS_SIZE = 0x2e,
	/* These hold an operand in their low six bits. */
	CFA_ADVANCE_LOC = 0x40,
	CFA_OFFSET = 0x80,
	CFA_RESTORE = 0xc0,
};

enum {
	ENCODING_ULEB = 0x01,
	ENCODING_SLEB = 0x09,
	ENCODING_SIGNED = 0x08,
	ENCODING_PCREL = 0x10,
	ENCODING_DATAREL_SDATA4 = 0x3b,
};

struct state {
	struct rule cfa;
	struct rule rules[REGISTER_COUNT + 1]; /* the last takes those of other registers */
};

struct program {
	struct cursor cursor;
	uintptr_t table;
	uintptr_t location;
	uint64_t code_alignment, data_alignment;
	uint64_t encoding;
	bool has_augmentation, is_signal_frame;
	size_t depth;
	struct state state, initial, remembered[REMEMBERED_LIMIT];
};

static uintptr_t read_pointer(struct cursor *cursor, uint64_t encoding)
{
	static const uint8_t sizes[8] = { 8, 8, 2, 4, 8, 8, 8, 8 };
	uintptr_t base = (encoding & 0x70) == ENCODING_PCREL ? cursor->at : 0;

	if ((encoding & 0x0f) == ENCODING_ULEB)
		return base + cursor_uleb(cursor);
	if ((encoding & 0x0f) == ENCODING_SLEB)
		return base + cursor_sleb(cursor);
	if (encoding & ENCODING_SIGNED)
		return base + cursor_signed(cursor, sizes[encoding & 7]);
	return base + cursor_unsigned(cursor, sizes[encoding & 7]);
}

/* The last entry that begins at or before `pc`, or 0. */
static uintptr_t table_search(struct space *space, uintptr_t table, uintptr_t pc)
{
	struct cursor cursor = { .space = space, .at = table };
	uint64_t header = cursor_unsigned(&cursor, 4);

	if ((header & 0xff) != 1 || header >> 24 != ENCODING_DATAREL_SDATA4)
		return 0;
	read_pointer(&cursor, header >> 8 & 0xff);

	uint64_t low = 0, high = (uint32_t)read_pointer(&cursor, header >> 16 & 0xff);
	uintptr_t entries = cursor.at;
	while (low < high) {
		uint64_t middle = (low + high) / 2;

		cursor.at = entries + 8 * middle;
		if (table + cursor_signed(&cursor, 4) <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	cursor.at = entries + 8 * low - 4;
	return low == 0 || cursor.failed ? 0 : table + cursor_signed(&cursor, 4);
}

static struct rule *rule_of(struct state *state, uint64_t number)
{
	return &state->rules[number < REGISTER_COUNT ? number : REGISTER_COUNT];
}

static uint64_t read_expression(struct program *program)
{
	uintptr_t start = program->cursor.at;
	uint64_t size = cursor_uleb(&program->cursor);

	program->cursor.at += size;
	if (size > ENTRY_SIZE_LIMIT)
		program->cursor.failed = true;
	return start - program->table;
}

static struct rule rule_make(enum rule_kind kind, uint64_t operand)
{
	return (struct rule){ .kind = (uint8_t)kind, .operand = (int32_t)operand };
}

/* For the instructions that begin with the number of a register, which has been read. */
static struct rule read_rule(struct program *program, uint64_t opcode, uint64_t number)
{
	struct cursor *cursor = &program->cursor;

	switch (opcode) {
	case CFA_OFFSET_EXTENDED:
		return rule_make(RULE_AT_OFFSET, cursor_uleb(cursor) * program->data_alignment);
	case CFA_OFFSET_EXTENDED_SF:
		return rule_make(RULE_AT_OFFSET, cursor_sleb(cursor) * program->data_alignment);
	case CFA_VAL_OFFSET:
		return rule_make(RULE_IS_OFFSET, cursor_uleb(cursor) * program->data_alignment);
	case CFA_VAL_OFFSET_SF:
		return rule_make(RULE_IS_OFFSET, cursor_sleb(cursor) * program->data_alignment);
	case CFA_REGISTER:
		return rule_make(RULE_IN_REGISTER, cursor_uleb(cursor));
	case CFA_EXPRESSION:
		return rule_make(RULE_AT_EXPRESSION, read_expression(program));
	case CFA_VAL_EXPRESSION:
		return rule_make(RULE_IS_EXPRESSION, read_expression(program));
	case CFA_RESTORE_EXTENDED:
		return *rule_of(&program->initial, number);
	case CFA_UNDEFINED:
		return rule_make(RULE_UNDEFINED, 0);
	default:
		cursor->failed |= opcode != CFA_SAME_VALUE;
		return rule_make(RULE_SAME, 0);
	}
}

static void run_rule(struct program *program, uint64_t opcode, uint64_t number)
{
	*rule_of(&program->state, number) = read_rule(program, opcode, number);
}

static void run_def_cfa(struct program *program, uint64_t opcode)
{
	struct cursor *cursor = &program->cursor;
	struct rule *cfa = &program->state.cfa;

	if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_SF || opcode == CFA_DEF_CFA_REGISTER) {
		cfa->kind = RULE_IS_OFFSET;
		cfa->number = (uint8_t)cursor_uleb(cursor);
	}
	if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_OFFSET)
		cfa->operand = (int32_t)cursor_uleb(cursor);
	else if (opcode != CFA_DEF_CFA_REGISTER)
		cfa->operand = (int32_t)(cursor_sleb(cursor) * program->data_alignment);
}

static void run_extended(struct program *program, uint64_t opcode)
{
	struct cursor *cursor = &program->cursor;

	switch (opcode) {
	case CFA_NOP:
		break;
	case CFA_SET_LOC:
		program->location = read_pointer(cursor, program->encoding);
		break;
	case CFA_ADVANCE_LOC1 ... CFA_ADVANCE_LOC4:
		program->location += program->code_alignment *
				     cursor_unsigned(cursor, 1U << (opcode - CFA_ADVANCE_LOC1));
		break;
	case CFA_REMEMBER_STATE:
		cursor->failed |= program->depth == REMEMBERED_LIMIT;
		if (!cursor->failed)
			program->remembered[program->depth++] = program->state;
		break;
	case CFA_RESTORE_STATE:
		cursor->failed |= program->depth == 0;
		if (!cursor->failed)
			program->state = program->remembered[--program->depth];
		break;
	case CFA_DEF_CFA ... CFA_DEF_CFA_OFFSET:
	case CFA_DEF_CFA_SF ... CFA_DEF_CFA_OFFSET_SF:
		run_def_cfa(program, opcode);
		break;
	case CFA_DEF_CFA_EXPRESSION:
		program->state.cfa = rule_make(RULE_IS_EXPRESSION, read_expression(program));
		break;
	case CFA_GNU_ARGS_SIZE:
		cursor_uleb(cursor);
		break;
	default:
		run_rule(program, opcode, cursor_uleb(cursor));
	}
}

static void run(struct program *program, uintptr_t end, uintptr_t pc)
{
	while (program->cursor.at < end && program->location <= pc && !program->cursor.failed) {
		uint64_t opcode = cursor_unsigned(&program->cursor, 1);

		if (opcode >= CFA_RESTORE)
			run_rule(program, CFA_RESTORE_EXTENDED, opcode - CFA_RESTORE);
		else if (opcode >= CFA_OFFSET)
			run_rule(program, CFA_OFFSET_EXTENDED, opcode - CFA_OFFSET);
		else if (opcode >= CFA_ADVANCE_LOC)
			program->location += (opcode - CFA_ADVANCE_LOC) * program->code_alignment;
		else
			run_extended(program, opcode);
	}
}

/* Reads the length of an entry, and gives its end. */
static uintptr_t read_end(struct cursor *cursor)
{
	uint64_t size = cursor_unsigned(cursor, 4);

	cursor->failed |= size > ENTRY_SIZE_LIMIT;
	return cursor->at + size;
}

/* Reads the size of augmentation data, and gives its end. */
static uintptr_t read_data_end(struct cursor *cursor)
{
	uint64_t size = cursor_uleb(cursor);

	cursor->failed |= size > ENTRY_SIZE_LIMIT;
	return cursor->at + size;
}

static void read_augmentation(struct program *program, struct cursor *letters)
{
	struct cursor *cursor = &program->cursor;
	uintptr_t end = read_data_end(cursor);

	for (uint64_t letter; (letter = cursor_unsigned(letters, 1));) {
		if (letter == 'R')
			program->encoding = cursor_unsigned(cursor, 1);
		else if (letter == 'P')
			read_pointer(cursor, cursor_unsigned(cursor, 1));
		else if (letter == 'L')
			cursor->at++;
		else if (letter == 'S')
			program->is_signal_frame = true;
	}
	cursor->at = end;
}

static void run_common_entry(struct program *program)
{
	struct cursor *cursor = &program->cursor;
	uintptr_t end = read_end(cursor);

	cursor->at += 5; /* its ID and version */
	struct cursor letters = *cursor;
	while (cursor_unsigned(cursor, 1) != 0)
		;
	program->code_alignment = cursor_uleb(cursor);
	program->data_alignment = cursor_sleb(cursor);
	if (cursor_uleb(cursor) != REGISTER_PC)
		cursor->failed = true;
	program->has_augmentation = cursor_unsigned(&letters, 1) == 'z';
	if (program->has_augmentation)
		read_augmentation(program, &letters);
	run(program, end, UINTPTR_MAX);
	program->initial = program->state;
}

static void row_fill(struct cfi_row *row, const struct program *program)
{
	row->cfa = program->state.cfa;
	row->is_signal_frame = program->is_signal_frame;
	row->is_outermost = program->state.rules[REGISTER_PC].kind == RULE_UNDEFINED;
	row->is_plain = row->cfa.kind == RULE_IS_OFFSET;
	row->count = 0;
	for (int number = 0; number < REGISTER_COUNT; number++) {
		if (program->state.rules[number].kind == RULE_SAME)
			continue;
		row->is_plain &= program->state.rules[number].kind == RULE_AT_OFFSET;
		row->rules[row->count] = program->state.rules[number];
		row->rules[row->count++].number = (uint8_t)number;
	}
}

bool cfi_find(struct space *space, uintptr_t table, uintptr_t pc, struct cfi_row *row)
{
	struct cursor entry = { .space = space, .at = table ? table_search(space, table, pc) : 0 };

	if (!entry.at)
		return false;

	uintptr_t end = read_end(&entry);
	struct program program = { .cursor = entry, .table = table };
	program.cursor.at -= cursor_unsigned(&entry, 4);
	run_common_entry(&program);

	row->function = read_pointer(&entry, program.encoding);
	uintptr_t size = read_pointer(&entry, program.encoding & 0x0f);
	if (program.has_augmentation)
		entry.at = read_data_end(&entry);
	if (program.cursor.failed || pc - row->function >= size)
		return false;

	program.cursor = entry;
	program.location = row->function;
	run(&program, end, pc);
	row_fill(row, &program);
	return !program.cursor.failed && row->cfa.kind != RULE_SAME;
}
