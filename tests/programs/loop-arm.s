@ 3 + 1000 * 5 + 3 instructions in both modes, with a store in each round. The two branches that
@ are blocks on their own would be valid in the other mode too.
	.syntax unified
	.arch armv7-a
	.globl _start
	.arm
count:	subs r1, r1, 1
	bne onward
	mov r7, 248
	mov r0, 7
	svc 0
_start:	movw r1, 1000
	ldr r2, =cell
	bl onward
onward:	blx store
	.ltorg

	.thumb
	.balign 4
	.thumb_func
store:	strb.w r1, [r2]
	blx count
	.lcomm cell, 8
