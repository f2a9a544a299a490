@ Blocks that run up to the last halfword of a page, where QEMU looks ahead in Thumb code.
	.syntax unified
	.arch armv7-a
	.globl _start

	.macro page_end, bytes
	.balign 4096
	.skip 4096 - \bytes
	.endm

	.thumb
	.thumb_func
_start:	b.w 1f
	page_end 4
1:	movs r0, 1
	add.w r0, r0, 2
	b.w 2f
	page_end 8
2:	movs r1, 3
	add.w r0, r0, 4
	add.w r0, r0, 5
	b.w 3f
	page_end 8
3:	add.w r0, r0, 6
	movs r1, 7
	movs r2, 8
	blx 4f

	.arm
	page_end 4
4:	mov r7, 248
	svc 0
