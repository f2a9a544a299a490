// 2 + 1000 * 3 + 3 instructions, with a store in each round.
	.globl _start
_start:	mov x1, 1000
	adr x2, cell
again:	strb w1, [x2]
	subs x1, x1, 1
	b.ne again
	mov x8, 94
	mov x0, 7
	svc 0
	.lcomm cell, 8
