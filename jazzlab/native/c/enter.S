/* The two ways into user code. The offsets are those of the structures in worker.h. */
#define MMX 128
#define FLAGS 192
#define VECTOR 200

	.text

/* enter(function, registers): loads every register, the stack pointer too, calls, and stores them all. */
	.globl enter
enter:
	.irp r, rbx, rbp, r12, r13, r14, r15
	pushq %\r
	.endr
	movq %rsp, own_stack(%rip)
	movq %rdi, target(%rip)
	movq %rsi, state(%rip)
	movq %rsi, %rax
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	movq MMX + 8 * \i(%rax), %mm\i
	.endr
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movdqu VECTOR + 32 * \i(%rax), %xmm\i
	.endr
	cmpb $0, has_avx(%rip)
	je 1f
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	vmovdqu VECTOR + 32 * \i(%rax), %ymm\i
	.endr
1:	.set slot, 8
	.irp r, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	movq slot(%rax), %\r
	.set slot, slot + 8
	.endr
	movq (%rax), %rax

	call *target(%rip)

	xchgq %rax, state(%rip)
	.set slot, 8
	.irp r, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	movq %\r, slot(%rax)
	.set slot, slot + 8
	.endr
	movq state(%rip), %rcx
	movq %rcx, (%rax)
	movq own_stack(%rip), %rsp
	pushfq
	popq FLAGS(%rax)
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	movq %mm\i, MMX + 8 * \i(%rax)
	.endr
	emms
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movdqu %xmm\i, VECTOR + 32 * \i(%rax)
	.endr
	cmpb $0, has_avx(%rip)
	je 2f
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	vmovdqu %ymm\i, VECTOR + 32 * \i(%rax)
	.endr
	vzeroupper
2:	.irp r, r15, r14, r13, r12, rbp, rbx
	popq %\r
	.endr
	ret

/* repeat(call): the loop that is timed. The fence keeps one call from overlapping the next. */
	.globl repeat
	.p2align 6
repeat:
	pushq %rbx
	pushq %rbp
	pushq %rbp
	movq %rdi, %rbx
	movq 8(%rbx), %rbp
1:	movq 64(%rbx), %rax
	testq %rax, %rax
	jnz 3f
2:	.set slot, 16
	.irp r, rdi, rsi, rdx, rcx, r8, r9
	movq slot(%rbx), %\r
	.set slot, slot + 8
	.endr
	call *(%rbx)
	lfence
	decq %rbp
	jnz 1b
	popq %rbp
	popq %rbp
	popq %rbx
	ret
3:	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	vmovdqu 32 * \i(%rax), %ymm\i
	.endr
	jmp 2b

/* Timing this measures the harness. */
	.globl nothing
	.p2align 6
nothing:
	ret

/* 10,000 additions, each waiting for the one before: as many core cycles, on any x86-64. */
	.globl additions
	.p2align 6
additions:
	movl $100, %ecx
1:	.rept 100
	addq %rax, %rax
	.endr
	decl %ecx
	jnz 1b
	ret

	.bss
	.p2align 3
own_stack: .zero 8
target: .zero 8
state: .zero 8
	.globl has_avx
has_avx: .zero 1

	.section .note.GNU-stack, "", @progbits
