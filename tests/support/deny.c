/*
 * usage: deny ptrace|breakpoints|perf|statx|timers CMD...
 * Runs a command to which the kernel refuses that, as Yama and container runtimes do.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/macro.h"
#include "support/check.h"

static const struct {
	const char *feature;
	unsigned int call;
	unsigned int request; /* the first argument; 0 for any */
} calls[] = {
	{ "ptrace", SYS_ptrace, 0 },
	{ "ptrace", SYS_process_vm_readv, 0 },
	{ "breakpoints", SYS_ptrace, PTRACE_POKEUSER },
	{ "perf", SYS_perf_event_open, 0 },
	{ "statx", SYS_statx, 0 },
	{ "timers", SYS_timer_create, 0 },
};

static void deny(unsigned int call, unsigned int request)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, request, 0, request != 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog filter = { ARRAY_SIZE(steps), steps };

	CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

int main(int argc, char **argv)
{
	CHECK(argc > 2 && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		if (streq(calls[i].feature, argv[1]))
			deny(calls[i].call, calls[i].request);
	}
	execvp(argv[2], argv + 2);
	return 127;
}
