# 1 + 1000 * 3 + 3 instructions, with a store in each round. The branch lies across two pages.
	.globl _start
	.balign 4096
	.skip 4096 - 17
_start:	mov $1000, %ecx
again:	mov %cl, cell(%rip)
	sub $1, %ecx
	{disp32} jnz again
	mov $231, %eax
	mov $7, %edi
	syscall
	.lcomm cell, 8
