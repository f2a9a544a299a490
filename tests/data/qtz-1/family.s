# The source of family.qtz, for x86-64: a thread, a child that exits with 3, and one that is killed.
	.intel_syntax noprefix
	.globl	_start
_start:	mov	edi, 0x350f00		# clone a thread, which clears tid when it ends
	lea	rsi, [rip + stack]
	lea	rdx, [rip + tid]
	mov	r10, rdx
	mov	eax, 56
	syscall
	xor	edi, edi
	test	eax, eax
	jz	work
1:	lea	rdi, [rip + tid]	# futex: wait for it
	mov	edx, [rdi]
	test	edx, edx
	jz	2f
	xor	esi, esi
	xor	r10d, r10d
	mov	eax, 202
	syscall
	jmp	1b
2:	call	fork
	mov	edi, 3
	jz	work
	call	wait
	call	fork
	jz	perish
	call	wait
	xor	edi, edi
	mov	eax, 231		# exit_group
	syscall

work:	mov	ecx, 100
1:	dec	ecx
	jnz	1b
	mov	eax, 60			# exit
	syscall

perish:	mov	eax, 39			# getpid
	syscall
	mov	edi, eax
	mov	esi, 9
	mov	eax, 62			# kill
	syscall

fork:	mov	eax, 57
	syscall
	test	eax, eax
	ret

wait:	mov	edi, eax
	xor	esi, esi
	xor	edx, edx
	xor	r10d, r10d
	mov	eax, 61
	syscall
	ret

	.bss
tid:	.zero	4096
stack:
