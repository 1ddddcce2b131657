#include "unwind/unwind.h"

#include "base/clock.h"
#include "base/hash.h"
#include "unwind/guess.h"

/* Generated code is in no module, so searching for it in vain may take only 1% of the time. */
#define DISCOVERY_PAUSE_FACTOR 100

enum step {
	STEP_CALLER,
	STEP_OUTERMOST,
	STEP_LOST,
};

static bool is_worth_a_search(struct unwinder *unwinder, uintptr_t address)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	if (now >= unwinder->barren_until) {
		unwinder->barren_until = now;
		unwinder->barren_count = 0;
	}
	for (size_t i = 0; i < unwinder->barren_count; i++) {
		if (range_contains(unwinder->barren[i], (void *)address))
			return false;
	}
	return unwinder->barren_count < UNWIND_BARREN_LIMIT;
}

static const struct module *module_at(struct unwinder *unwinder, uintptr_t address)
{
	const struct module *module = modules_find(unwinder->modules, &unwinder->space, address);

	if (module || !is_worth_a_search(unwinder, address))
		return module;

	uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	module = modules_discover(unwinder->modules, &unwinder->space, address,
				  &unwinder->barren[unwinder->barren_count]);
	if (module)
		return module;
	unwinder->barren_count++;
	unwinder->barren_until +=
		(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) * DISCOVERY_PAUSE_FACTOR;
	return NULL;
}

static bool module_check(struct unwinder *unwinder, const struct module *module)
{
	const struct module **checked = &unwinder->checked[module->id % UNWIND_CHECKED_SLOTS];

	if (*checked != module && module_is_loaded(module, &unwinder->space))
		*checked = module;
	return *checked == module;
}

/* Null if the address is in no module. */
static const struct unwind_site *site_at(struct unwinder *unwinder, uintptr_t address)
{
	struct unwind_site *site = &unwinder->cache[hash_word(address, UNWIND_CACHE_BITS)];

	if (site->address == address && site->module && module_check(unwinder, site->module))
		return site;
	site->address = address;
	site->module = module_at(unwinder, address);
	if (!site->module)
		return NULL;
	site->has_row = cfi_find(&unwinder->space, site->module->table, address, &site->row);
	return site;
}

static enum step step_by_row(struct space *space, const struct unwind_site *site,
			     struct registers *registers)
{
	const struct cfi_row *row = &site->row;
	uintptr_t before = registers->value[REGISTER_SP];
	uintptr_t value;

	if (row->is_outermost)
		return STEP_OUTERMOST;
	if (row->cfa.kind == RULE_IS_OFFSET && row->cfa.number == REGISTER_RBP &&
	    !registers_get(registers, REGISTER_RBP, &value))
		guess_frame_pointer(space, row, registers);
	/* Only a signal's frame may lead to another stack. */
	if (!cfi_step(space, site->module->table, row, registers) ||
	    !registers_get(registers, REGISTER_PC, &value) ||
	    (registers->value[REGISTER_SP] < before && !row->is_signal_frame))
		return STEP_LOST;
	return value ? STEP_CALLER : STEP_OUTERMOST;
}

static enum step step_by_guess(struct space *space, bool is_in_file, bool is_leaf,
			       struct registers *registers)
{
	uintptr_t frame;

	if ((is_in_file && guess_init_caller(space, registers)) ||
	    guess_caller(space, is_leaf, registers))
		return STEP_CALLER;
	/* The ABI has the outermost frame clear %rbp. */
	return !is_leaf && !space->stack && registers_get(registers, REGISTER_RBP, &frame) &&
			       frame == 0
		       ? STEP_OUTERMOST
		       : STEP_LOST;
}

bool unwind(struct unwinder *unwinder, struct registers registers, struct stack_frame *frames,
	    size_t *depth)
{
	const uintptr_t top = registers.value[REGISTER_SP];
	enum step step = STEP_CALLER;
	bool interrupted = true; /* as opposed to waiting for a call to return */

	unwinder->has_guessed = false;
	space_forget(&unwinder->space);
	for (size_t i = 0; i < UNWIND_CHECKED_SLOTS; i++)
		unwinder->checked[i] = NULL;

	for (*depth = 0; step == STEP_CALLER && *depth < UNWIND_DEPTH_LIMIT; ++*depth) {
		uintptr_t address = registers.value[REGISTER_PC] - !interrupted;
		const struct unwind_site *site = site_at(unwinder, address);
		bool has_row = site && site->has_row;

		frames[*depth] =
			(struct stack_frame){ address, site ? site->module : &module_anonymous };
		step = has_row ? step_by_row(&unwinder->space, site, &registers)
			       : step_by_guess(&unwinder->space, site != NULL, interrupted,
					       &registers);
		unwinder->has_guessed |= !has_row;
		interrupted = has_row && site->row.is_signal_frame;
	}
	unwinder->stack_size = registers.value[REGISTER_SP] - top;
	return step == STEP_OUTERMOST;
}
