#include "unwind/cfi.h"
#include "unwind/expression.h"

static inline bool read_saved(struct space *space, const struct rule *rule,
			      const struct registers *registers, uintptr_t cfa, uintptr_t *value)
{
	/* A copy lacks what an epilogue has popped, which is then back in its register. */
	if (space->stack && cfa + rule->operand < space->stack->address)
		return registers_get(registers, rule->number, value);
	return space_stack_word(space, cfa + rule->operand, value);
}

static bool rule_apply(struct space *space, uintptr_t table, const struct rule *rule,
		       const struct registers *registers, uintptr_t cfa, uintptr_t *value)
{
	switch (rule->kind) {
	case RULE_AT_OFFSET:
		return read_saved(space, rule, registers, cfa, value);
	case RULE_IS_OFFSET:
		*value = cfa + rule->operand;
		return true;
	case RULE_IN_REGISTER:
		return registers_get(registers, rule->operand, value);
	case RULE_AT_EXPRESSION:
	case RULE_IS_EXPRESSION:
		*value = cfa;
		return expression_evaluate(space, table + rule->operand, registers, value) &&
		       (rule->kind == RULE_IS_EXPRESSION || space_stack_word(space, *value, value));
	default:
		return false;
	}
}

static void register_restore(struct registers *registers, unsigned int number, bool is_known,
			     uintptr_t value)
{
	registers->value[number] = value;
	registers->known = (registers->known & ~(1U << number)) | (uint32_t)is_known << number;
}

/* Nearly every row is of this kind, in which no rule depends on what another restores. */
static bool step_plainly(struct space *space, const struct cfi_row *row,
			 struct registers *registers)
{
	uintptr_t cfa;

	if (!registers_get(registers, row->cfa.number, &cfa))
		return false;
	cfa += row->cfa.operand;
	registers_set(registers, REGISTER_SP, cfa);
	registers->known &= ~(1U << REGISTER_PC);
	for (const struct rule *rule = row->rules; rule < row->rules + row->count; rule++) {
		uintptr_t value = 0;
		bool is_known = read_saved(space, rule, registers, cfa, &value);

		register_restore(registers, rule->number, is_known, value);
	}
	return true;
}

bool cfi_step(struct space *space, uintptr_t table, const struct cfi_row *row,
	      struct registers *registers)
{
	if (row->is_plain)
		return step_plainly(space, row, registers);

	const struct registers callee = *registers;
	uintptr_t cfa = 0;

	if ((row->cfa.kind == RULE_IS_OFFSET && !registers_get(&callee, row->cfa.number, &cfa)) ||
	    !rule_apply(space, table, &row->cfa, &callee, cfa, &cfa))
		return false;
	registers_set(registers, REGISTER_SP, cfa);
	registers->known &= ~(1U << REGISTER_PC);
	for (const struct rule *rule = row->rules; rule < row->rules + row->count; rule++) {
		uintptr_t value = 0;
		bool is_known = rule_apply(space, table, rule, &callee, cfa, &value);

		register_restore(registers, rule->number, is_known, value);
	}
	return true;
}
