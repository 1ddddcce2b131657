/* What runs on a thread that an attacher has borrowed with ptrace. x86-64 only. */
#pragma once

#include "base/borrow.h"

/* As borrow-stub.S lays it out on the thread's stack. */
struct borrowed_frame {
	uint64_t signal_mask;
	uint64_t interrupting; /* the signals that would end its system call */
	uint64_t r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rbx, rdx, rcx, rax;
	uint64_t restart; /* 1: the system call is to be made again */
	uint64_t rflags;
	struct borrow_arguments arguments;
};

__attribute__((visibility("hidden"))) void borrow_stub(void);

/* Called by the stub, with all signals blocked. */
__attribute__((used)) void borrowed_thread_main(struct borrowed_frame *frame);
