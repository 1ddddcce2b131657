/* The registers that a signal handler is given. */
#pragma once

#include <ucontext.h>

#include "unwind/registers.h"

static inline struct registers registers_from_context(const ucontext_t *context)
{
	static const uint8_t places[REGISTER_COUNT] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};
	struct registers registers = { .known = 0 };

	for (unsigned int i = 0; i < REGISTER_COUNT; i++)
		registers_set(&registers, i, context->uc_mcontext.gregs[places[i]]);
	return registers;
}
