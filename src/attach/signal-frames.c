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

/*
 * A frame that was left long ago shows through any buffer that has not been filled since. Only a
 * walk of the whole stack, which is slow, tells that the thread will not return to `interrupted`.
 */
static bool is_left_over(int thread, const struct user_regs_struct *now, uintptr_t interrupted)
{
	struct modules *modules = modules_new();
	struct registers registers = { .known = 0 };
	size_t depth;

	if (!modules)
		return false;

	struct walk *walk = g_new0(struct walk, 1);

	walk->unwinder.modules = modules;
	walk->unwinder.space = (struct space){ .pid = thread, .copies = walk->pages };
	registers_set(&registers, REGISTER_PC, now->rip);
	registers_set(&registers, REGISTER_SP, now->rsp);
	registers_set(&registers, REGISTER_RBP, now->rbp);

	/* A guess can step over a handler. */
	bool is_gone = unwind(&walk->unwinder, registers, walk->frames, &depth) &&
		       !walk->unwinder.has_guessed;

	for (size_t i = 0; is_gone && i < depth; i++)
		is_gone = walk->frames[i].address != interrupted;
	g_free(walk);
	modules_free(modules);
	return is_gone;
}

bool is_in_unsafe_handler(const struct attach_target *target, int thread,
			  const struct user_regs_struct *registers)
{
	enum {
		PAGE = 4096,
		PAGES = 16,
		WORDS = PAGE / sizeof(uint64_t),
		FRAME_WORDS = 32
	};
	const uintptr_t stack = registers->rsp;
	const uint64_t *first_page = (const uint64_t *)(stack - stack % PAGE);
	uint64_t words[PAGES * WORDS];
	size_t count = 0;

	while (count < ARRAY_SIZE(words) &&
	       remote_read(thread, first_page + count, words + count, PAGE) == 0)
		count += WORDS;
	for (size_t i = stack % PAGE / sizeof(uint64_t); i + FRAME_WORDS < count; i++) {
		const ucontext_t *context = (const ucontext_t *)(words + i + 1);

		if (is_signal_frame(thread, words + i) &&
		    interrupted_unsafe_code(target, context) &&
		    !is_left_over(thread, registers, context->uc_mcontext.gregs[REG_RIP]))
			return true;
	}
	return false;
}
