/*
 * How an attacher borrows a thread on x86-64. It writes these arguments below the thread's red
 * zone, and with one change of registers points the stack at them and the thread at the shim's
 * stub. From then on the thread needs nobody: the stub saves all, starts a worker and returns.
 *
 * The kernel restarts a system call by moving back two bytes. The stub has an entry there too,
 * and so learns what the kernel has decided.
 */
#pragma once

#define BORROW_RED_ZONE 128

#define BORROW_IN_SYSCALL 1       /* so rcx is free to return through */
#define BORROW_SA_RESTART_HOLDS 2 /* a handler with SA_RESTART would not end the call */
#define BORROW_TRANSFER_WAS_CUT 4 /* our stop made a write or receive return early */
#define BORROW_NO_WORKER 8 /* the thread is not safe, and comes only to have that made good */

#ifndef __ASSEMBLER__
#include <stdint.h>

struct borrow_arguments {
	uint64_t token;  /* names the socket to call back on */
	uint64_t secret; /* proves that its owner is who started the worker */
	uint64_t syscall;
	uint64_t flags;
	uint64_t resume_at;
};
#endif
