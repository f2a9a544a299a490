/* What the trace readers need to know about the recorded processor and system. */
#pragma once

#include "base/selection.h"

/* How a block's last instruction passes control on. Any but a QT_FLOW_CALL may have a condition. */
enum qt_flow {
	QT_FLOW_DIRECT, /* to the next instruction, or by a branch to a fixed address */
	QT_FLOW_CALL,
	QT_FLOW_MAYBE_CALL,
	QT_FLOW_LINK, /* it sets the return address, which makes a call of a jump right after it */
	QT_FLOW_RETURN,    /* a jump in a form that compilers use for returning */
	QT_FLOW_JUMP,      /* any other that takes its address from a register or from memory */
	QT_FLOW_SIGRETURN, /* the system call by which a signal handler ends */
};

struct qt_ending {
	enum qt_flow flow;
	int64_t branch; /* of a QT_FLOW_DIRECT: the bytes from the block's end to its target, or 0
			 */
};

/* Takes a block's bytes, which are followed by SLACK, and those of its last word. */
typedef struct qt_ending qt_ending_finder(struct text code, struct text last_word);

struct qt_isa {
	struct text name;
	unsigned word_size; /* in bytes; instructions are counted in these words */
	qt_ending_finder *ending;
	struct text landing; /* the code by which GCC's unwinder leaves for a landing pad */
};

/* Code that belongs to no file. */
struct qt_fixed_range {
	struct range range;
	struct text object;
	struct text symbol;
};

enum qt_cause {
	QT_CAUSE_FAULT,       /* an instruction failed */
	QT_CAUSE_SYSTEM_CALL, /* or asked for it */
	QT_CAUSE_INTERRUPT, /* it came between two instructions, so a branch before it was taken */
};

/* Where the processor goes on an exception. */
struct qt_vector {
	uint64_t address;
	const char *kind;
	enum qt_cause cause;
};

struct qt_target {
	unsigned address_digits;
	unsigned elf_machine;
	uint64_t kernel_start;     /* the kernel and its modules lie from here up */
	struct range user_helpers; /* the part of that which runs in user mode */
	const struct qt_fixed_range *fixed_ranges;
	size_t fixed_range_count;
	const struct qt_vector *vectors;
	size_t vector_count;
};

/* A recording of one program has none, and so no exceptions. */
static inline bool
qt_has_kernel(const struct qt_target *target)
{
	return target->vector_count > 0;
}

/* The vector at an address, or NULL. */
static inline const struct qt_vector *
qt_vector_at(const struct qt_target *target, uint64_t address)
{
	for (size_t i = 0; i < target->vector_count; i++)
		if (target->vectors[i].address == address)
			return &target->vectors[i];
	return nullptr;
}

/* 32-bit ARM Linux, as the Android emulator ran it. */
extern const struct qt_target qt_target_arm;
extern const struct qt_isa qt_isa_arm;
extern const struct qt_isa qt_isa_thumb;

/* A Linux program in user mode, or NULL for an unknown processor. */
const struct qt_target *qt_target_of_program(unsigned elf_machine);
extern const struct qt_isa qt_isa_aarch64;
extern const struct qt_isa qt_isa_x86_64;
