/* Frames that have no call frame information: the kernel's, a JIT's, and that of a wild call. */
#include "heap/unwind/state.h"

constexpr uint64_t FRAME_SIZE_LIMIT = 1 << 16;

/* Where the kernel's signal frame has each register, by its place in the register set. */
static const uint8_t x86_64_context[] = { 9, 8, 7, 6, 3, 2, 1, 0, 14, 13, 4, 5, 12, 10, 11, 19,
	16 };

static const struct trampoline {
	unsigned machine;
	unsigned registers_at; /* above the stack pointer */
	unsigned register_count;
	const uint8_t *order; /* NULL if it is that of the register set */
	struct text code;     /* that calls rt_sigreturn */
} trampolines[] = {
	{ EM_X86_64, 40, countof(x86_64_context), x86_64_context,
		{ "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", 9 } },
	{ EM_AARCH64, 312, 33, nullptr, { "\x68\x11\x80\xd2\x01\x00\x00\xd4", 8 } },
};

static const struct trampoline *
trampoline_of(const struct heap_space *space)
{
	for (size_t i = 0; i < countof(trampolines); i++)
		if (trampolines[i].machine == space->machine)
			return &trampolines[i];
	return nullptr;
}

/* gcore does not tell the permissions of the code that it leaves out. */
bool
unwind_may_be_code(const struct heap_space *space, uint64_t address)
{
	const struct sym_region *const region = heap_region_at(space, address);

	return region != nullptr && (region->perms[0] == '\0' || region->perms[2] == 'x');
}

/* Code is as its file has it. To say so spares reading the file's relocations. */
static bool
read_code(struct heap_unwinder *unwinder, uint64_t address, void *to, size_t size)
{
	const struct heap_place place = heap_place_at(unwinder->files, address);

	if (place.module == nullptr || !region_is_file(place.region))
		return heap_copy_saved(unwinder->space, address, to, size) == size;

	const struct mapped_file *const file = &place.module->file->binary->file;
	const uint64_t offset = region_file_offset(place.region, address);

	if (offset > file->size || size > file->size - offset)
		return false;
	memcpy(to, file->bytes + offset, size);
	return true;
}

bool
unwind_is_signal_return(struct heap_unwinder *unwinder, uint64_t pc)
{
	const struct trampoline *const trampoline = trampoline_of(unwinder->space);
	char code[16];

	return trampoline != nullptr && read_code(unwinder, pc, code, trampoline->code.length) &&
		memcmp(code, trampoline->code.bytes, trampoline->code.length) == 0;
}

enum step
unwind_signal(struct heap_unwinder *unwinder, struct frame_state *state)
{
	const struct trampoline *const trampoline = trampoline_of(unwinder->space);
	const uint64_t first = state->registers[unwinder->set->stack_pointer] +
		trampoline->registers_at;

	for (size_t i = 0; i < trampoline->register_count; i++)
		if (state->lacks_stack_pointer ||
			!heap_saved_word(unwinder->space, first + i * sizeof(uint64_t),
				&state->registers[trampoline->order != nullptr ?
						trampoline->order[i] :
						i]))
			return STEP_FAILED;
	state->is_return = false;
	return STEP_TAKEN;
}

/* x86 has E8 and 4 bytes, or FF with a 2 in the middle of the next byte. AArch64 has BL and BLR. */
static bool
follows_call(struct heap_unwinder *unwinder, uint64_t address)
{
	uint8_t code[8];

	if (!unwind_may_be_code(unwinder->space, address) ||
		!read_code(unwinder, address - sizeof(code), code, sizeof(code)))
		return false;
	if (unwinder->space->machine == EM_AARCH64)
		return code[7] >> 2 == 0x25 || (code[6] == 0x3f && code[7] >> 1 == 0x6b);
	for (size_t length = 2; length < sizeof(code); length++)
		if (code[sizeof(code) - length] == 0xff &&
			(code[sizeof(code) - length + 1] >> 3 & 7) == 2)
			return true;
	return code[3] == 0xe8;
}

/* A call to where no code is has left its return address, and nothing has moved it since. */
static enum step
undo_call(struct heap_unwinder *unwinder, struct frame_state *state)
{
	const struct register_set *const set = unwinder->set;
	uint64_t *const registers = state->registers;

	if (set->link != 0)
		registers[set->pc] = unwind_plain_address(unwinder->space, registers[set->link]);
	else if (heap_saved_word(
			 unwinder->space, registers[set->stack_pointer], &registers[set->pc]))
		registers[set->stack_pointer] += unwinder->space->word_size;
	state->is_return = true;
	return follows_call(unwinder, registers[set->pc]) ? STEP_TAKEN : STEP_FAILED;
}

/*
 * A function that sets no frame pointer leaves that of some caller, and to follow it would skip
 * frames. Their return addresses would then be below it.
 */
static bool
may_skip_frames(struct heap_unwinder *unwinder, const struct frame_state *state, uint64_t caller)
{
	struct heap_space *const space = unwinder->space;
	const struct register_set *const set = unwinder->set;

	if (set->link != 0 && !state->is_return &&
		unwind_plain_address(space, state->registers[set->link]) != caller)
		return true;
	for (uint64_t at = state->registers[set->stack_pointer];
		at < state->registers[set->frame_pointer]; at += space->word_size)
		if (follows_call(
			    unwinder, unwind_plain_address(space, heap_word_or_zero(space, at))))
			return true;
	return false;
}

/* It points to the caller's, and the return address follows. AArch64 may have more above those. */
static enum step
follow_frame_pointer(struct heap_unwinder *unwinder, struct frame_state *state, bool is_compiled)
{
	struct heap_space *const space = unwinder->space;
	const struct register_set *const set = unwinder->set;
	uint64_t *const registers = state->registers;
	const uint64_t record = registers[set->frame_pointer];
	const uint64_t caller = unwind_plain_address(
		space, heap_word_or_zero(space, record + space->word_size));

	if (record % space->word_size != 0 ||
		record - registers[set->stack_pointer] > FRAME_SIZE_LIMIT ||
		((is_compiled || !state->is_return) && may_skip_frames(unwinder, state, caller)))
		return STEP_FAILED;
	registers[set->pc] = caller;
	registers[set->frame_pointer] = heap_word_or_zero(space, record);
	registers[set->stack_pointer] = record + 2 * (uint64_t)space->word_size;
	state->lacks_stack_pointer = set->link != 0;
	state->is_return = true;
	return STEP_TAKEN;
}

enum step
unwind_by_convention(struct heap_unwinder *unwinder, struct frame_state *state)
{
	const uint64_t pc = state->registers[unwinder->set->pc];
	const struct heap_place place = heap_place_at(unwinder->files, pc);

	if (unwinder->space->machine == EM_ARM)
		return STEP_FAILED;
	if (!state->is_return && !unwind_may_be_code(unwinder->space, pc))
		return undo_call(unwinder, state);
	/*
	 * A JIT's code is in memory alone. A file that is not at hand has rules that are not known.
	 */
	if (place.region == nullptr)
		return STEP_FAILED;
	if (!region_may_be_file(place.region) || text_starts(place.region->name, "/memfd:"))
		return follow_frame_pointer(unwinder, state, false);
	return region_is_file(place.region) &&
			heap_link_of(unwinder->files, place.region)->file->binary->is_usable ?
		follow_frame_pointer(unwinder, state, true) :
		STEP_FAILED;
}
