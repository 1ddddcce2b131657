#include "agent/signal-stack.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/imports.h"
#include "agent/thread.h"
#include "base/macro.h"

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

static THREAD_LOCAL stack_t lent;   /* ss_sp is null without one */
static THREAD_LOCAL stack_t wanted; /* what the program has set, while ours is in its place */
static size_t roomy_size;

static int (*real_sigaltstack)(const stack_t *, stack_t *);

/* A sample may arrive while the program's own handler is on it. */
static bool is_roomy(const stack_t *stack)
{
	return !(stack->ss_flags & SS_DISABLE) && stack->ss_size >= roomy_size;
}

static void stand_in_if_needed(void)
{
	stack_t now = { 0 };

	if (syscall(SYS_sigaltstack, NULL, &now) != 0 || is_roomy(&now) ||
	    now.ss_flags & SS_ONSTACK)
		return;
	wanted = now;
	lent.ss_flags = now.ss_flags & ~SS_DISABLE;
	syscall(SYS_sigaltstack, &lent, NULL);
}

static int wrap_sigaltstack(const stack_t *stack, stack_t *before)
{
	int result = real_sigaltstack(stack, before);

	if (result != 0 || !lent.ss_sp)
		return result;
	if (before && before->ss_sp == lent.ss_sp) {
		int is_in_use = wanted.ss_flags & SS_DISABLE ? 0 : before->ss_flags & SS_ONSTACK;

		*before = wanted;
		before->ss_flags |= is_in_use;
	}
	if (stack)
		stand_in_if_needed();
	return result;
}

void signal_stacks_start(void)
{
	static const struct import import = { "sigaltstack", (function_t)wrap_sigaltstack,
					      &real_sigaltstack };
	const size_t least_frame = 4096;
	size_t frame = getauxval(AT_MINSIGSTKSZ);

	roomy_size = 4 * (frame > least_frame ? frame : least_frame);
	imports_wrap(&import, 1);
}

void signal_stack_lend(void *memory, size_t size)
{
	lent = (stack_t){ .ss_sp = memory, .ss_size = size };
	stand_in_if_needed();
}

bool signal_stack_take_back(const void *memory)
{
	stack_t now = { 0 };

	if (memory != lent.ss_sp)
		return true;
	lent.ss_sp = NULL;
	syscall(SYS_sigaltstack, NULL, &now);
	return now.ss_sp != memory || syscall(SYS_sigaltstack, &wanted, NULL) == 0;
}
