/* Where a borrowed thread lands: see base/borrow.h. It leaves every register as it found it. */
#include <sys/syscall.h>

#include "base/borrow.h"

#define EINTR 4
#define SIG_SETMASK 2
#define PROT_READ_WRITE 3
#define MAP_PRIVATE_ANONYMOUS 0x22

/* The thread's own stack may be tiny. Ours is the lower half; the upper one is for xsave. */
#define SCRATCH_SIZE 0x20000

/* Offsets in struct borrowed_frame. */
#define FRAME_SIGNAL_MASK 0
#define FRAME_INTERRUPTING 8
#define FRAME_RCX 120
#define FRAME_RAX 128
#define FRAME_RESTART 136
#define FRAME_FLAGS 176
#define FRAME_RESUME_AT 184

.macro set_signal_mask new, old
	mov $SYS_rt_sigprocmask, %eax
	mov $SIG_SETMASK, %edi
	lea \new(%rsp), %rsi
	lea \old(%rsp), %rdx
	mov $8, %r10d
	syscall
.endm

/* Leaves the stack at resume_at. Only lea moves it, since add would change the flags. */
.macro restore_registers
	lea 16(%rsp), %rsp
	.irp register, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rbx, rdx, rcx, rax
	pop %\register
	.endr
	lea 8(%rsp), %rsp
	popfq
	lea 32(%rsp), %rsp
.endm

	.text
	.globl borrow_stub
	.hidden borrow_stub
	.type borrow_stub, @function
	.cfi_startproc
	.cfi_undefined rip
	jmp .Lrestarted
borrow_stub:
	pushfq
	push $0
	jmp .Lsave
.Lrestarted:
	pushfq
	push $1
.Lsave:
	.irp register, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	push %\register
	.endr
	push $-1
	push $0
	set_signal_mask FRAME_INTERRUPTING, FRAME_SIGNAL_MASK
	movq $0, FRAME_INTERRUPTING(%rsp)

	mov $SYS_mmap, %eax
	xor %edi, %edi
	mov $SCRATCH_SIZE, %esi
	mov $PROT_READ_WRITE, %edx
	mov $MAP_PRIVATE_ANONYMOUS, %r10d
	mov $-1, %r8
	xor %r9d, %r9d
	syscall
	test %rax, %rax
	js .Lleave

	mov %rsp, %rbx
	lea SCRATCH_SIZE / 2(%rax), %rsp
	mov $-1, %eax
	mov $-1, %edx
	xsave64 (%rsp)
	cld
	fninit
	mov %rbx, %rdi
	call borrowed_thread_main
	mov $-1, %eax
	mov $-1, %edx
	xrstor64 (%rsp)

	lea -SCRATCH_SIZE / 2(%rsp), %rdi
	mov %rbx, %rsp
	mov $SCRATCH_SIZE, %esi
	mov $SYS_munmap, %eax
	syscall

/* A signal that came while we had them blocked must end the wait, as it would have without us. */
.Lleave:
	cmpq $0, FRAME_RESTART(%rsp)
	je .Lunblock
	mov $SYS_rt_sigpending, %eax
	lea -8(%rsp), %rdi
	mov $8, %esi
	syscall
	mov (%rdi), %rax
	test %rax, FRAME_INTERRUPTING(%rsp)
	jnz .Linterrupted
	subq $2, FRAME_RESUME_AT(%rsp)
	jmp .Lunblock
.Linterrupted:
	movq $-EINTR, FRAME_RAX(%rsp)
.Lunblock:
	set_signal_mask FRAME_SIGNAL_MASK, FRAME_INTERRUPTING
	testb $BORROW_IN_SYSCALL, FRAME_FLAGS(%rsp)
	jnz .Lresume_syscall
	restore_registers
	ret $BORROW_RED_ZONE

/* Unlike the return above, this also works under a shadow stack. */
.Lresume_syscall:
	mov FRAME_RESUME_AT(%rsp), %rax
	mov %rax, FRAME_RCX(%rsp)
	restore_registers
	lea 8 + BORROW_RED_ZONE(%rsp), %rsp
	notrack jmp *%rcx
	.cfi_endproc
	.size borrow_stub, . - borrow_stub

	.section .note.GNU-stack, "", @progbits
