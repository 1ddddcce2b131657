#include "attach/signal-frames.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/ucontext.h>

#include "attach/safe-point.h"
#include "base/macro.h"
#include "base/remote.h"
#include "unwind/unwind.h"

struct walk {
	struct unwinder unwinder;
	struct stack_frame frames[UNWIND_DEPTH_LIMIT];
	size_t depth;
	uint8_t pages[SPACE_SLOTS][SPACE_PAGE];
};

/* The kernel's frame starts with a return address, then flags of 3 or 7 and a null link. */
static bool is_signal_frame(int thread, const uint64_t *words)
{
	static const unsigned char sigreturn[] = { 0x48, 0xc7, 0xc0, SYS_rt_sigreturn, 0, 0,
						   0,    0x0f, 0x05 };
	unsigned char code[sizeof(sigreturn)];

	return (words[1] | 5) == 7 && words[2] == 0 &&
	       remote_read(thread, (const void *)words[0], code, sizeof(code)) == 0 &&
	       memcmp(code, sigreturn, sizeof(code)) == 0;
}

static bool interrupted_unsafe_code(const struct attach_target *target, const ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	/* The syscall instruction leaves the address after it in rcx. */
	const bool was_asleep =
		registers[REG_RCX] == registers[REG_RIP] + 2 ||
		(registers[REG_RCX] == registers[REG_RIP] && registers[REG_RAX] == -EINTR);

	return !was_asleep && !code_is_safe(target, registers[REG_RIP]);
}

/* Returns null unless it has found every frame: a guess can step over a handler. */
static struct walk *walk_take(int thread, const struct user_regs_struct *now)
{
	struct modules *modules = modules_new();
	struct registers registers = { .known = 0 };

	if (!modules)
		return NULL;

	struct walk *walk = g_new0(struct walk, 1);

	walk->unwinder.modules = modules;
	walk->unwinder.space = (struct space){ .pid = thread, .copies = walk->pages };
	registers_set(&registers, REGISTER_PC, now->rip);
	registers_set(&registers, REGISTER_SP, now->rsp);
	registers_set(&registers, REGISTER_RBP, now->rbp);
	if (!unwind(&walk->unwinder, registers, walk->frames, &walk->depth) ||
	    walk->unwinder.has_guessed)
		g_clear_pointer(&walk, g_free);
	modules_free(modules);
	return walk;
}

static bool walk_returns_to(const struct walk *walk, uintptr_t address)
{
	for (size_t i = 0; i < walk->depth; i++) {
		if (walk->frames[i].address == address)
			return true;
	}
	return false;
}

bool is_in_unsafe_handler(const struct attach_target *target, int thread,
			  const struct user_regs_struct *registers)
{
	enum {
		PAGES = 16,
		WORDS = SPACE_PAGE / sizeof(uint64_t),
		FRAME_WORDS = 32
	};
	const uintptr_t stack = registers->rsp;
	const uint64_t *first_page = (const uint64_t *)(stack - stack % SPACE_PAGE);
	uint64_t words[PAGES * WORDS];
	struct walk *walk = NULL;
	bool is_unsafe = false;
	size_t count = 0;

	while (count < ARRAY_SIZE(words) &&
	       remote_read(thread, first_page + count, words + count, SPACE_PAGE) == 0)
		count += WORDS;
	for (size_t i = stack % SPACE_PAGE / sizeof(uint64_t);
	     !is_unsafe && i + FRAME_WORDS < count; i++) {
		const ucontext_t *context = (const ucontext_t *)(words + i + 1);

		if (!is_signal_frame(thread, words + i) ||
		    !interrupted_unsafe_code(target, context))
			continue;
		/* An old frame shows through any buffer not filled since. Only a slow walk tells.
		 */
		if (!walk)
			walk = walk_take(thread, registers);
		is_unsafe = !walk || walk_returns_to(walk, context->uc_mcontext.gregs[REG_RIP]);
	}
	g_free(walk);
	return is_unsafe;
}
