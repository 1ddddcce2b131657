/* SPDX-License-Identifier: MIT */
/* How the other headers here reach rocreg's agent with nothing linked. Not for direct use. */
#pragma once

/*
 * Sets `pointer` to the agent's function `name`, or to null where the program runs without rocreg.
 * A weak declaration will not do: in code that is not position-independent, the linker makes it
 * null for good.
 */
#if defined(__x86_64__) && defined(__linux__) && defined(__GNUC__) && \
	!defined(__HIP_DEVICE_COMPILE__) && !defined(ROCREG_DISABLE)
#define ROCREG_LOOKUP_(pointer, name)                                                         \
	__asm__(".weak " #name "\n\t"                                                         \
		"mov{q " #name "@GOTPCREL(%%rip), %0| %0, QWORD PTR " #name "@GOTPCREL[rip]}" \
		: "=r"(pointer))
#else
#define ROCREG_LOOKUP_(pointer, name) ((pointer) = 0)
#endif
