#include "attach/borrow.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "attach/safe-point.h"
#include "attach/signal-frames.h"
#include "base/borrow.h"
#include "base/remote.h"
#include "proc/stopped-call.h"

enum {
	PATIENCE_US = 2 * G_USEC_PER_SEC,
	/* Until then a thread that sleeps may yet turn up, and is the safer choice. */
	PREFER_SLEEPERS_US = 300,
	RETRY_US = 100,
};

enum attempt {
	BORROWED,
	NOT_THERE,
	REFUSED
};

struct borrower {
	const struct attach_target *target;
	struct borrow_arguments arguments;
	gint64 started;
	guint round;
};

static gint64 elapsed(const struct borrower *borrower)
{
	return g_get_monotonic_time() - borrower->started;
}

/*
 * Not waitpid: that takes a signal out of the stop, and the signal is lost if we then die. It could
 * also reap a target that is our host's child.
 */
static bool await_stop(const struct borrower *borrower, int thread, siginfo_t *stop)
{
	const gint64 spin_until = elapsed(borrower) + 2000;
	struct proc_status status;

	while (ptrace(PTRACE_GETSIGINFO, thread, NULL, stop) != 0) {
		if (elapsed(borrower) < spin_until) {
			sched_yield();
			continue;
		}
		if (elapsed(borrower) > PATIENCE_US || !proc_read_status(thread, &status) ||
		    status.state == 'Z')
			return false;
		g_usleep(RETRY_US);
	}
	return true;
}

static struct syscall syscall_of(const struct user_regs_struct *registers)
{
	return (struct syscall){ (long)registers->orig_rax,
				 { registers->rdi, registers->rsi, registers->rdx, registers->r10,
				   registers->r8, registers->r9 } };
}

static bool is_safe_in_syscall(const struct attach_target *target,
			       const struct user_regs_struct *registers)
{
	const struct syscall call = syscall_of(registers);
	long result = (long)registers->rax;

	if (!caller_is_safe(target, registers->rip))
		return false;
	/* Only a call that really slept: malloc reads files too, and other allocators yield. */
	if (result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK)
		return syscall_fitness(&call) != THREAD_UNFIT;
	return call.number == SYS_sched_yield && !target->own_allocator.end;
}

/* The program may have run another since we looked. */
static bool still_has_shim(const struct attach_target *target, int thread)
{
	struct anchor now;

	return remote_read(thread, target->anchor.self, &now, sizeof(now)) == 0 &&
	       now.self == target->anchor.self && now.borrow_stub == target->anchor.borrow_stub;
}

/* Returns the flags for the stub, or -1 if the thread is to be left alone. */
static long judge(const struct attach_target *target, int thread,
		  const struct user_regs_struct *registers)
{
	const struct syscall call = syscall_of(registers);
	/* We stopped it just as it began a long transfer. Only the stub can make that good. */
	const bool was_cut =
		is_in_syscall(registers) && syscall_may_be_cut(thread, &call, (long)registers->rax);
	long flags = 0;

	if (is_in_syscall(registers)) {
		if (!was_cut && !is_safe_in_syscall(target, registers))
			return -1;
		flags = BORROW_IN_SYSCALL | (was_cut ? BORROW_TRANSFER_WAS_CUT : 0) |
			((long)registers->rax == -ERESTARTSYS ? BORROW_SA_RESTART_HOLDS : 0);
	} else if (!code_is_safe(target, registers->rip) || target->status.has_shadow_stack) {
		return -1;
	}
	if (!still_has_shim(target, thread))
		return -1;
	if (is_in_unsafe_handler(target, thread, registers))
		return was_cut ? flags | BORROW_NO_WORKER : -1;
	return flags;
}

/* Changes `registers` only; the thread's stack is written below anything that it uses. */
static bool divert(struct borrower *borrower, int thread, struct user_regs_struct *registers)
{
	long flags = judge(borrower->target, thread, registers);
	uintptr_t stack = registers->rsp - BORROW_RED_ZONE - sizeof(borrower->arguments);
	const struct iovec local = { &borrower->arguments, sizeof(borrower->arguments) };
	const struct iovec remote = { (void *)stack, sizeof(borrower->arguments) };

	borrower->arguments.flags = flags;
	borrower->arguments.syscall = registers->orig_rax;
	borrower->arguments.resume_at = registers->rip;
	if (flags < 0 ||
	    process_vm_writev(thread, &local, 1, &remote, 1, 0) != (ssize_t)local.iov_len)
		return false;
	registers->rsp = stack;
	registers->rip = (uintptr_t)borrower->target->anchor.borrow_stub;
	return true;
}

static enum attempt try_thread(struct borrower *borrower, int thread)
{
	struct user_regs_struct registers;
	bool diverted = false;
	bool changed;
	siginfo_t stop;
	long signal;

	if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) != 0)
		return errno == ESRCH ? NOT_THERE : REFUSED;
	if (ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) != 0 ||
	    !await_stop(borrower, thread, &stop) ||
	    ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0)
		return NOT_THERE;

	/* It may have stopped for a signal instead, which it must still get. */
	signal = stop.si_code >> 8 == PTRACE_EVENT_STOP ? 0 : stop.si_signo;
	changed = undo_spurious_eintr(&registers);
	if (signal || stop.si_signo == SIGTRAP)
		diverted = divert(borrower, thread, &registers);
	/* This one call is the whole change, so our death at any point leaves the thread sound. */
	if ((changed || diverted) && ptrace(PTRACE_SETREGS, thread, NULL, &registers) != 0)
		diverted = false;
	ptrace(PTRACE_DETACH, thread, NULL, (void *)signal);
	return diverted && !(borrower->arguments.flags & BORROW_NO_WORKER) ? BORROWED : NOT_THERE;
}

/* Starts at another place each round, so that one thread that never suits does not block all. */
static int choose_thread(struct borrower *borrower, enum thread_fitness *fitness)
{
	g_autoptr(GArray) threads = proc_threads(borrower->target->pid);
	int best = 0;

	*fitness = THREAD_UNFIT;
	for (guint i = 0; i < threads->len && *fitness != THREAD_WAITS; i++) {
		int thread = g_array_index(threads, int, (i + borrower->round) % threads->len);
		enum thread_fitness own = thread_fitness(borrower->target, thread);

		if (own < *fitness) {
			*fitness = own;
			best = thread;
		}
		/* Each gets its turn once the best have had theirs. */
		if (best && borrower->round > threads->len &&
		    elapsed(borrower) > PREFER_SLEEPERS_US)
			break;
	}
	return threads->len ? best : -1;
}

/* Another tracer, which may be another attacher, is often gone in a moment. */
static bool is_taken_or_ending(int thread)
{
	struct proc_status status;

	return !proc_read_status(thread, &status) || status.tracer || status.state == 'Z' ||
	       status.state == 'X';
}

bool borrow_thread(const struct attach_target *target, uint64_t token, uint64_t secret,
		   GError **error)
{
	struct borrower borrower = {
		.target = target,
		.arguments = { .token = token, .secret = secret },
		.started = g_get_monotonic_time(),
	};
	int refusals = 0;

	for (; elapsed(&borrower) < PATIENCE_US; borrower.round++) {
		enum thread_fitness fitness;
		int thread = choose_thread(&borrower, &fitness);
		enum attempt attempt = NOT_THERE;

		if (thread < 0)
			return attach_fail(error, NO_PROCESS, "process %d has ended", target->pid);
		if (thread && (fitness == THREAD_WAITS || elapsed(&borrower) > PREFER_SLEEPERS_US))
			attempt = try_thread(&borrower, thread);
		if (attempt == BORROWED)
			return true;
		if (attempt == REFUSED && !is_taken_or_ending(thread) && ++refusals > 2)
			return attach_fail_for_rights(target, error);
		g_usleep(RETRY_US);
	}
	return attach_fail(
		error, PTRACE,
		"no thread of process %d came to a safe point within %d s; try again, or start it with ROCP_TOOL_ATTACH=1",
		target->pid, (int)(PATIENCE_US / G_USEC_PER_SEC));
}
