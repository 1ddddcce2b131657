/*
 * The wrapper for functions of any signature.
 *
 * It moves the return address into a struct frame and calls the function from the caller's own stack
 * pointer, so arguments on the stack stay where they are, however many. %rbx points at the frame
 * meanwhile, and the unwind tables say so: exceptions, backtraces and debuggers pass through. Each
 * call is matched by a return to the same place, as return prediction and shadow stacks require.
 */
#include <cet.h>

#include "agent/frames.h"
#include "agent/trampoline.h"

#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_expression 0x10
#define DW_CFA_val_expression 0x16
#define DW_OP_deref 0x06
#define DW_OP_breg_rbx 0x73
#define DW_OP_breg_rsp 0x77
#define DW_REG_RBX 3
#define DW_REG_RSP 7
#define DW_REG_RIP 16
#define DW_EH_PE_pcrel_sdata4 0x1b

/* Those of %ymm0-15 and %zmm0-15. With x87 and SSE, that is all that can hold an argument or result. */
#define XSAVE_UPPER_HALVES 0x44
#define XSAVE_COMPONENTS (XSAVE_UPPER_HALVES | 3)
#define XGETBV_IN_USE 1
#define XSAVE_HEADER 512
#define XSAVE_SIZE 2688

.macro function name
	.globl \name
	.hidden \name
	.type \name, @function
\name:
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size \name, . - \name
.endm

.macro save registers:vararg
	.irp register, \registers
	push \register
	.cfi_adjust_cfa_offset 8
	.endr
.endm

.macro restore registers:vararg
	.irp register, \registers
	pop \register
	.cfi_adjust_cfa_offset -8
	.endr
.endm

	.text

	.balign TRAMPOLINE_STUB_SIZE
function trampoline_stubs
	.set site, 0
	.rept TRAMPOLINE_STUBS
	_CET_ENDBR
	mov $site, %r11d
	jmp trampoline_enter
	.balign TRAMPOLINE_STUB_SIZE
	.set site, site + 1
	.endr
end trampoline_stubs

	.balign 64
function trampoline_enter
	save %rax, %rdi, %rsi, %rdx, %rcx, %r8, %r9
	mov %rdi, %rdx
	mov %r11d, %edi
	lea 56(%rsp), %rsi
	call calls_enter
	mov %rax, %r11
	mov %rdx, %r10
	restore %r9, %r8, %rcx, %rdx, %rsi, %rdi, %rax
	test %r10, %r10
	jnz 1f
	jmp *%r11
1:	mov %rbx, FRAME_RBX(%r10)
	mov %r10, %rbx
	.cfi_escape DW_CFA_expression, DW_REG_RBX, 2, DW_OP_breg_rbx, FRAME_RBX
	add $8, %rsp
end trampoline_enter

/*
 * This takes no stack, but unwinders tell frames apart by their CFA. So the frame holds a made-up
 * one, and the caller's stack pointer has a rule of its own.
 */
function trampoline_call
	.cfi_personality DW_EH_PE_pcrel_sdata4, calls_personality
	.cfi_escape DW_CFA_def_cfa_expression, 3, DW_OP_breg_rbx, FRAME_CFA, DW_OP_deref
	.cfi_escape DW_CFA_val_expression, DW_REG_RSP, 2, DW_OP_breg_rsp, 0
	.cfi_escape DW_CFA_expression, DW_REG_RIP, 2, DW_OP_breg_rbx, FRAME_RETURN_ADDRESS
	.cfi_escape DW_CFA_expression, DW_REG_RBX, 2, DW_OP_breg_rbx, FRAME_RBX
	call *%r11
	.globl trampoline_return
	.hidden trampoline_return
trampoline_return:
	push FRAME_RETURN_ADDRESS(%rbx)
end trampoline_call

function trampoline_leave
	.cfi_escape DW_CFA_expression, DW_REG_RBX, 2, DW_OP_breg_rbx, FRAME_RBX
	mov %rbx, %rdi
	mov FRAME_RBX(%rdi), %rbx
	.cfi_restore %rbx
	mov %rax, %rsi
	save %rax, %rdx, %rdx
	call calls_leave
	restore %rdx, %rdx, %rax
	ret
end trampoline_leave

function trampoline_keep_vectors
	save %rbp
	.cfi_offset %rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	sub $XSAVE_SIZE, %rsp
	and $-64, %rsp
	mov %rdi, %r11
	mov %rsi, %rdi
	cmpb $VECTORS_WIDE, trampoline_vectors(%rip)
	jb 1f
	je 3f

	/* xsave and xrstor take over 100 ns, and the upper halves are nearly always zero. */
	mov $XGETBV_IN_USE, %ecx
	xgetbv
	test $XSAVE_UPPER_HALVES, %al
	jnz 3f

1:	.irp number, 0, 1, 2, 3, 4, 5, 6, 7
	movaps %xmm\number, 16 * \number(%rsp)
	.endr
	call *%r11
	cmpb $VECTORS_NARROW, trampoline_vectors(%rip)
	je 2f
	vzeroupper
2:	.irp number, 0, 1, 2, 3, 4, 5, 6, 7
	movaps 16 * \number(%rsp), %xmm\number
	.endr
	jmp 4f

3:	xor %edx, %edx
	.irp offset, 0, 8, 16, 24, 32, 40, 48, 56
	mov %rdx, XSAVE_HEADER + \offset(%rsp)
	.endr
	mov $XSAVE_COMPONENTS, %eax
	xsave (%rsp)
	call *%r11
	xor %edx, %edx
	mov $XSAVE_COMPONENTS, %eax
	xrstor (%rsp)

4:	leave
	.cfi_def_cfa %rsp, 8
	ret
end trampoline_keep_vectors

	.section .note.GNU-stack, "", @progbits
