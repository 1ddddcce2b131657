/* The unwinder against libdw, and on memory that makes no sense. */
#include <dlfcn.h>
#include <dwarf.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

#include "elf/debuginfo.h"
#include "support/support.h"
#include "unwind/context.h"
#include "unwind/unwind.h"

static struct unwinder unwinder;
static struct stack_frame frames[UNWIND_DEPTH_LIMIT];

static const struct module *libc_module(void)
{
	void *libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);

	if (!unwinder.modules)
		unwinder.modules = modules_new();

	const struct module *module =
		modules_discover(unwinder.modules, &unwinder.space, (uintptr_t)dlsym(libc, "qsort"),
				 &(struct address_range){ 0 });
	assert_non_null(module);
	return module;
}

static uintptr_t random_code(GRand *random, const struct module *module)
{
	return module->start + (uintptr_t)g_rand_int_range(random, 0, (gint32)module->size);
}

static void assert_same_rules(const struct cfi_row *row, Dwarf_Frame *frame)
{
	Dwarf_Op room[3], *operations;
	size_t count;

	assert_int_equal(dwarf_frame_cfa(frame, &operations, &count), 0);
	if (row->cfa.kind != RULE_IS_OFFSET) {
		assert_int_not_equal(operations[0].atom, DW_OP_bregx);
		return;
	}
	assert_int_equal(operations[0].number, row->cfa.number);
	assert_int_equal(operations[0].number2, row->cfa.operand);
	for (int number = 0; number < REGISTER_COUNT; number++) {
		int64_t ours = 0;

		for (const struct rule *rule = row->rules; rule < row->rules + row->count; rule++)
			ours += rule->number == number && rule->kind == RULE_AT_OFFSET
					? rule->operand
					: 0;
		assert_int_equal(dwarf_frame_register(frame, number, room, &operations, &count), 0);
		assert_int_equal(ours, count == 2 && operations[1].atom == DW_OP_plus_uconst
					       ? operations[1].number
					       : 0);
	}
}

static void rules_agree_with_libdw_all_over_libc(UNUSED void **state)
{
	const struct module *libc = libc_module();
	g_autoptr(debuginfo_t) info =
		debuginfo_open(libc->path, libc->build_id, libc->build_id_size, NULL);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	Dwarf_Addr bias;
	int compared = 0;

	assert_non_null(info);
	Dwarf_CFI *theirs = dwfl_module_eh_cfi(debuginfo_module(info), &bias);
	for (int i = 0; i < 20000; i++) {
		uintptr_t pc = random_code(random, libc);
		g_autofree Dwarf_Frame *frame = NULL;
		struct cfi_row row;
		bool found = cfi_find(&unwinder.space, libc->table, pc, &row);

		assert_int_equal(found,
				 dwarf_cfi_addrframe(theirs, pc - libc->bias - bias, &frame) == 0);
		if (found)
			assert_same_rules(&row, frame);
		compared += found;
	}
	assert_true(compared > 10000);
}

/* With nothing readable on either side. */
static void *lone_page(void)
{
	char *pages = mmap(NULL, 3 * SPACE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_int_equal(mprotect(pages + SPACE_PAGE, SPACE_PAGE, PROT_READ | PROT_WRITE), 0);
	return pages + SPACE_PAGE;
}

static uintptr_t random_word(GRand *random, const struct module *module, const uintptr_t *stack)
{
	switch (g_rand_int_range(random, 0, 3)) {
	case 0:
		return random_code(random, module);
	case 1:
		return (uintptr_t)stack + g_rand_int_range(random, -64, SPACE_PAGE + 64);
	default:
		return (uintptr_t)g_rand_int(random) << g_rand_int_range(random, 0, 40);
	}
}

static void a_stack_of_noise_does_no_harm(UNUSED void **state)
{
	const struct module *libc = libc_module();
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	uintptr_t *stack = lone_page();
	size_t depth, callers = 0;

	for (int i = 0; i < 3000; i++) {
		struct registers registers = { .known = 0 };

		for (size_t j = 0; j < SPACE_PAGE / sizeof(*stack); j++)
			stack[j] = random_word(random, libc, stack);
		for (unsigned int j = 0; j < REGISTER_COUNT && i % 2; j++)
			registers_set(&registers, j, random_word(random, libc, stack));
		registers_set(&registers, REGISTER_SP, (uintptr_t)(stack + i % 512));
		registers_set(&registers, REGISTER_PC, random_code(random, libc));
		unwind(&unwinder, registers, frames, &depth);
		assert_in_range(depth, 1, UNWIND_DEPTH_LIMIT);
		callers += depth - 1;
	}
	assert_true(callers > 1000);
}

static void generated_code_does_not_hide_a_library(UNUSED void **state)
{
	static struct unwinder fresh;
	uintptr_t *stack = lone_page();
	uintptr_t places[] = { (uintptr_t)stack, libc_module()->start };
	size_t depth;

	fresh.modules = modules_new();
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		struct registers registers = { .known = 0 };

		registers_set(&registers, REGISTER_SP, (uintptr_t)stack);
		registers_set(&registers, REGISTER_PC, places[i]);
		unwind(&fresh, registers, frames, &depth);
		assert_contains(frames[0].module->path, i ? "/libc" : "[anonymous]");
	}
	modules_free(fresh.modules);
}

#define TRAP_FLAG 0x100

static struct {
	bool is_on;
	uintptr_t caller; /* every stack must have this frame */
	long in_plugin, lost;
	struct unwinder unwinder;
} stepping;

static void on_step(UNUSED int number, UNUSED siginfo_t *info, void *data)
{
	ucontext_t *context = data;
	int saved_errno = errno;
	bool has_caller = false;
	size_t depth;

	if (!stepping.is_on) {
		context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
		return;
	}
	context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;

	bool is_whole = unwind(&stepping.unwinder, registers_from_context(context), frames, &depth);
	for (size_t i = 0; i < depth; i++)
		has_caller |= frames[i].address + 1 == stepping.caller;
	stepping.in_plugin += strstr(frames[0].module->path, "apple") != NULL;
	stepping.lost += !is_whole || !has_caller;
	errno = saved_errno;
}

static __attribute__((noinline)) void step_through_plugin(const char *path)
{
	stepping.caller = (uintptr_t)__builtin_return_address(0);
	stepping.is_on = true;
	raise(SIGTRAP);
	dlclose(dlopen(path, RTLD_LAZY));
	stepping.is_on = false;
}

/* The start files give every library some code that has no call frame information. */
static void every_instruction_of_dlopen_and_dlclose_has_its_callers(UNUSED void **state)
{
	const struct sigaction action = { .sa_sigaction = on_step, .sa_flags = SA_SIGINFO };

	skip_if_sanitized();
	stepping.unwinder.modules = modules_new();
	sigaction(SIGTRAP, &action, NULL);
	step_through_plugin(text("%s/libsample-apple.so", g_getenv("FIXTURES")));
	modules_free(stepping.unwinder.modules);
	assert_true(stepping.in_plugin > 20);
	assert_int_equal(stepping.lost, 0);
}

/* A function at table + 0x100 whose CFA is %rsp + 8, then the expression *(%rsp + 8) + 16. */
/* clang-format off */
static const uint8_t small_table[] = {
	/* the index */
	1, 0x1b, 0x03, 0x3b, 16, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 44, 0, 0, 0,
	/* the common entry */
	20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1, 0, 0,
	/* the function's */
	24, 0, 0, 0, 28, 0, 0, 0, 0xcc, 0, 0, 0, 16, 0, 0, 0, 0,
	0x44, 0x0f, 5, 0x77, 8, 0x06, 0x23, 16, 0, 0, 0,
};
/* clang-format on */

static bool step_with_table(const uint8_t *table, uintptr_t offset, struct registers *registers)
{
	struct cfi_row row;

	space_forget(&unwinder.space);
	return cfi_find(&unwinder.space, (uintptr_t)table, (uintptr_t)table + offset, &row) &&
	       cfi_step(&unwinder.space, (uintptr_t)table, &row, registers);
}

static void a_damaged_table_does_no_harm(UNUSED void **state)
{
	uint8_t *table = (uint8_t *)lone_page() + SPACE_PAGE - sizeof(small_table);
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	uintptr_t stack[] = { 11, (uintptr_t)(stack + 1), 33 };
	struct registers start = { .known = 0 }, registers;
	int refused = 0;

	registers_set(&start, REGISTER_SP, (uintptr_t)stack);
	memcpy(table, small_table, sizeof(small_table));
	for (uintptr_t offset = 0; offset < 16; offset++) {
		registers = start;
		assert_true(step_with_table(table, 0x100 + offset, &registers));
		assert_int_equal(registers.value[REGISTER_PC], offset < 4 ? 11 : 33);
	}
	assert_false(step_with_table(table, 0x110, &registers));

	for (int i = 0; i < 100000; i++) {
		memcpy(table, small_table, sizeof(small_table));
		for (int j = 0; j <= i % 3; j++)
			table[g_rand_int_range(random, 0, sizeof(small_table))] =
				(uint8_t)g_rand_int(random);
		registers = start;
		refused += !step_with_table(table, 0x108, &registers);
	}
	assert_in_range(refused, 1, 99999);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(rules_agree_with_libdw_all_over_libc),
		TEST(a_stack_of_noise_does_no_harm),
		TEST(generated_code_does_not_hide_a_library),
		TEST(every_instruction_of_dlopen_and_dlclose_has_its_callers),
		TEST(a_damaged_table_does_no_harm),
	};

	return RUN_TESTS(tests, argc, argv);
}
