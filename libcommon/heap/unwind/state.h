/* The inside of the unwinder: the registers of one frame, and the ways to get its caller's. */
#pragma once

#include <elfutils/libdwfl.h>

#include "base/table.h"
#include "heap/mapped.h"
#include "heap/sources/registers.h"

struct frame_state {
	uint64_t registers[HEAP_REGISTERS_LIMIT]; /* in the order of the register set */
	bool is_return; /* the pc follows a call, and was not interrupted */
	bool lacks_stack_pointer;
};

/* A binary as it was loaded. */
struct unwind_module {
	struct sym_module *binary;
	uint64_t bias;
	Dwfl *dwfl; /* NULL if libdw cannot read it */
	Dwfl_Module *in_dwfl;
	bool has_debug_frame;
};

struct heap_unwinder {
	struct heap_space *space;
	struct heap_files *files;
	const struct register_set *set;
	struct table modules;      /* by their starts */
	struct table rules;        /* by address: what kind of frame is there */
	struct frame_state *state; /* that libdw is working on */
};

enum step { STEP_FAILED, STEP_TAKEN, STEP_OUTERMOST, STEP_NO_RULE };

/* The module of an address, be it a usable file or the vDSO. NULL if there is none. */
const struct unwind_module *unwind_module_at(struct heap_unwinder *, uint64_t address);
void unwind_modules_free(struct heap_unwinder *);

/* Turn a state into its caller's by the call frame information at an address. */
enum step unwind_by_cfi(struct heap_unwinder *, struct frame_state *, uint64_t address);

/* Whether a signal handler returns to this address. */
bool unwind_is_signal_return(struct heap_unwinder *, uint64_t pc);

/* The same for a frame at such an address, and for one that has no such information. */
enum step unwind_signal(struct heap_unwinder *, struct frame_state *);
enum step unwind_by_convention(struct heap_unwinder *, struct frame_state *);

/* Whether code may be mapped at an address. */
bool unwind_may_be_code(const struct heap_space *, uint64_t address);

/* Without the signature that AArch64 may keep in the top bits. */
static inline uint64_t
unwind_plain_address(const struct heap_space *space, uint64_t address)
{
	return space->machine == EM_AARCH64 ? address << 16 >> 16 : address;
}
