/*
 * void call_outlined(int32_t *thread, int32_t *bound_thread, void (*outlined)(void),
 *                    void **arguments, int64_t count)
 *
 * Calls outlined(thread, bound_thread, arguments[0], ..., arguments[count - 1]). C cannot write
 * that, and libffi would become a dependency of the user's link.
 */
	.text
	.globl	call_outlined
	.hidden	call_outlined
	.type	call_outlined, @function
call_outlined:
	.cfi_startproc
	push	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	mov	%rdx, %rax

	/* Four slots to spare, for fewer than four arguments; and the stack stays aligned. */
	sub	$32, %rsp
	test	$1, %r8
	jz	2f
	sub	$8, %rsp
	jmp	2f
1:	pushq	(%rcx, %r8, 8)
2:	dec	%r8
	jns	1b

	/* The first four go in registers. */
	pop	%rdx
	pop	%rcx
	pop	%r8
	pop	%r9
	call	*%rax
	leave
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc
	.size	call_outlined, . - call_outlined

	.section .note.GNU-stack, "", %progbits
