#include "agent/hidden-signal.h"

#include <sys/auxv.h>

#include "agent/imports.h"
#include "base/macro.h"
#include "base/objects.h"
#include "base/signal-mask.h"

#define KERNEL_SA_RESTORER 0x04000000
#define NOT_INSTRUMENTED __attribute__((no_sanitize("thread")))

typedef void action_fn(int number, siginfo_t *info, void *context);

struct kernel_action {
	uintptr_t handler;
	unsigned long flags;
	void (*restorer)(void);
	uint64_t mask;
};

static void (*own_handler)(const siginfo_t *info, const ucontext_t *context);
static struct kernel_action displaced;
static bool may_be_displaced;
static bool is_for_good;

/* Unwinders know a signal's frame by these very instructions. */
void hidden_signal_return(void);
__asm__(".pushsection .text\n"
	"	nop\n"
	".type hidden_signal_return, @function\n"
	"hidden_signal_return:\n"
	"	movq $15, %rax\n"
	"	syscall\n"
	".size hidden_signal_return, . - hidden_signal_return\n"
	".popsection\n");

static void action_swap(const struct kernel_action *action, struct kernel_action *before)
{
	syscall(SYS_rt_sigaction, HIDDEN_SIGNAL, action, before, sizeof(action->mask));
}

static NOT_INSTRUMENTED bool is_function(uintptr_t handler)
{
	return handler != (uintptr_t)SIG_DFL && handler != (uintptr_t)SIG_IGN;
}

#ifdef __SANITIZE_THREAD__
/* ThreadSanitizer sees no raw signal, and its runtime must not be entered from within itself. */
static struct object_copy program;

static __attribute__((constructor)) void find_program(void)
{
	objects_find((void *)getauxval(AT_ENTRY), &program);
}

static NOT_INSTRUMENTED bool may_interrupt(const ucontext_t *context)
{
	return context->uc_mcontext.gregs[REG_RIP] - program.range.start <
	       program.range.end - program.range.start;
}
#else
#define may_interrupt(context) true
#endif

static NOT_INSTRUMENTED void on_signal(int number, siginfo_t *info, void *context)
{
	uintptr_t libc_handler = *(volatile uintptr_t *)&displaced.handler;
	bool is_ours = info->si_code == SI_TIMER || info->si_code > 0;

	if (is_ours && may_interrupt(context))
		own_handler(info, context);
	else if (!is_ours && is_function(libc_handler))
		((action_fn *)libc_handler)(number, info, context);
}

static void install(void)
{
	static const struct kernel_action own = {
		.handler = (uintptr_t)on_signal,
		.flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | KERNEL_SA_RESTORER,
		.restorer = hidden_signal_return,
		.mask = UINT64_MAX,
	};
	struct kernel_action found = { 0 };

	action_swap(NULL, &found);
	if (found.handler == own.handler)
		return;
	/* The first thread and its creator may both be here, with the same values. */
	__atomic_store_n(&displaced.handler, found.handler, __ATOMIC_RELAXED);
	__atomic_store_n(&displaced.flags, found.flags, __ATOMIC_RELAXED);
	__atomic_store_n(&displaced.restorer, found.restorer, __ATOMIC_RELAXED);
	__atomic_store_n(&displaced.mask, found.mask, __ATOMIC_RELAXED);
	action_swap(&own, NULL);
	__atomic_store_n(&may_be_displaced, is_for_good || !is_function(found.handler),
			 __ATOMIC_RELEASE);
}

void hidden_signal_reclaim(void)
{
	if (__atomic_load_n(&may_be_displaced, __ATOMIC_ACQUIRE))
		install();
}

/* In these glibc creates threads of its own. None takes more than four words. */
/* clang-format off */
#define THREAD_MAKERS(X) \
	X(timer_create) X(mq_notify) X(getaddrinfo_a) X(lio_listio) X(lio_listio64) \
	X(aio_read) X(aio_read64) X(aio_write) X(aio_write64) X(aio_fsync) X(aio_fsync64)
/* clang-format on */

#define DEFINE_WRAPPER(name)                                   \
	static int (*real_##name)(long, long, long, long);     \
	static int wrap_##name(long a, long b, long c, long d) \
	{                                                      \
		int result = real_##name(a, b, c, d);          \
		hidden_signal_reclaim();                       \
		return result;                                 \
	}
#define LIST_WRAPPER(name) { #name, (function_t)wrap_##name, &real_##name },

THREAD_MAKERS(DEFINE_WRAPPER)

void hidden_signal_take(void (*handler)(const siginfo_t *info, const ucontext_t *context),
			bool for_good)
{
	static const struct import imports[] = { THREAD_MAKERS(LIST_WRAPPER) };

	if (own_handler != handler)
		own_handler = handler;
	is_for_good = for_good;
	install();
	/* Until the first thread is made, it may be blocked as it was in the parent. */
	signal_mask_change(SIG_UNBLOCK, UINT64_C(1) << (HIDDEN_SIGNAL - 1));
	if (!is_function(displaced.handler))
		imports_wrap(imports, ARRAY_SIZE(imports));
}

void hidden_signal_give_back(void)
{
	struct kernel_action found = { 0 };

	__atomic_store_n(&may_be_displaced, false, __ATOMIC_RELEASE);
	action_swap(NULL, &found);
	if (found.handler != (uintptr_t)on_signal)
		return;
	/* Ignoring a signal discards those that are pending, which the default action would not. */
	if (!is_function(displaced.handler))
		action_swap(&(struct kernel_action){ .handler = (uintptr_t)SIG_IGN }, NULL);
	action_swap(&displaced, NULL);
}
