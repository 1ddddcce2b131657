#include "base/spare-descriptor.h"

#include <errno.h>
#include <sched.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/signal-mask.h"

#define HELPER_STACK_SIZE ((size_t)128 * 1024)

/* glibc's other name for it. ThreadSanitizer would take clone() for a fork. */
__typeof__(clone) plain_clone __asm__("__clone");

struct errand {
	int (*job)(void *data);
	void *data;
	int result;
};

static int errand_run(void *data)
{
	struct errand *errand = data;

	/* Only in the helper's copy of the table: the program keeps the file, and its locks. */
	syscall(SYS_close, 0);
	errand->result = errand->job(errand->data);
	return 0;
}

int with_spare_descriptor(int (*job)(void *data), void *data)
{
	struct errand errand = { job, data, job(data) };
	char *stack = errand.result == -EMFILE ? memory_map(HELPER_STACK_SIZE) : NULL;

	if (!stack)
		return errand.result;

	/* No handler may run in the helper. Having no exit signal, it is hidden from wait(). */
	uint64_t mask = signal_mask_change(SIG_BLOCK, UINT64_MAX);
	int helper =
		plain_clone(errand_run, stack + HELPER_STACK_SIZE, CLONE_VM | CLONE_VFORK, &errand);

	if (helper > 0)
		syscall(SYS_wait4, helper, NULL, __WCLONE, NULL);
	signal_mask_change(SIG_SETMASK, mask);
	munmap(stack, HELPER_STACK_SIZE);
	return errand.result;
}
