/*
 * libdw's unwinder, a frame at a time. Left to itself it would guess where there is no call frame
 * information, and take a stack that it cannot read for one that has ended. Each module has a
 * session of its own, with a file that has been checked and no search for others.
 */
#include <stdlib.h>

#include "heap/unwind/state.h"

enum rule { RULE_NONE = 1, RULE_CALL, RULE_SIGNAL, RULE_OUTERMOST };

static int
find_elf(Dwfl_Module *, void **binary, const char *, Dwarf_Addr, char **, Elf **elf)
{
	const struct mapped_file *const file = &((const struct sym_module *)*binary)->file;

	*elf = elf_memory(file->bytes, file->size);
	return -1;
}

static int
find_no_debug_file(Dwfl_Module *, void **, const char *, Dwarf_Addr, const char *, const char *,
	GElf_Word, char **)
{
	return -1;
}

static pid_t
next_thread(Dwfl *, void *unwinder, void **thread)
{
	const bool is_first = *thread == nullptr;

	*thread = unwinder;
	return is_first;
}

static bool
read_word(Dwfl *, Dwarf_Addr address, Dwarf_Word *word, void *argument)
{
	const struct heap_unwinder *const unwinder = argument;

	return heap_saved_word(unwinder->space, address, word);
}

static size_t
register_index(const struct register_set *set, unsigned dwarf_number)
{
	return set->by_dwarf_number != nullptr ? set->by_dwarf_number[dwarf_number] : dwarf_number;
}

/* libdw looks up the pc of a first frame as it is, so a return address is moved into its call. */
static bool
set_registers(Dwfl_Thread *thread, void *argument)
{
	const struct heap_unwinder *const unwinder = argument;
	const struct register_set *const set = unwinder->set;
	const struct frame_state *const state = unwinder->state;
	Dwarf_Word registers[HEAP_REGISTERS_LIMIT];

	for (unsigned i = 0; i < set->dwarf_count; i++)
		registers[i] = state->registers[register_index(set, i)];
	dwfl_thread_state_register_pc(thread, state->registers[set->pc] - state->is_return);
	return dwfl_thread_state_registers(thread, 0, set->dwarf_count, registers);
}

/* libdw takes a module to start where its first segment would, if that were aligned. */
static void
open_session(
	struct heap_unwinder *unwinder, struct unwind_module *module, uint64_t start, uint64_t end)
{
	static const Dwfl_Callbacks files = { find_elf, .find_debuginfo = find_no_debug_file };
	static const Dwfl_Thread_Callbacks threads = { next_thread, .memory_read = read_word,
		.set_initial_registers = set_registers };
	void **binary;

	module->dwfl = dwfl_begin(&files);
	if (module->dwfl == nullptr)
		out_of_memory();
	module->in_dwfl = dwfl_report_module(module->dwfl, "", start, end);
	if (module->in_dwfl == nullptr || dwfl_report_end(module->dwfl, nullptr, nullptr) != 0)
		out_of_memory();
	(void)dwfl_module_info(
		module->in_dwfl, &binary, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
	*binary = module->binary;
	if (!dwfl_attach_state(module->dwfl, nullptr, 1, &threads, unwinder)) {
		dwfl_end(module->dwfl);
		module->dwfl = nullptr;
	}
}

static void
open_file(struct heap_unwinder *unwinder, struct unwind_module *module,
	const struct heap_module *loaded)
{
	const GElf_Phdr *const first = loaded->file->segments;
	GElf_Shdr section;

	module->binary = loaded->file->binary;
	module->bias = loaded->bias;
	module->has_debug_frame = elf_file_section_named(
					  &loaded->file->elf, ".debug_frame", &section) != nullptr;
	open_session(unwinder, module, loaded->bias + (first->p_vaddr & -first->p_align),
		loaded->range.to);
}

/* The vDSO is an ELF file that is mapped whole, and is linked at 0. */
static void
open_vdso(struct heap_unwinder *unwinder, struct unwind_module *module,
	const struct sym_region *region)
{
	constexpr size_t SIZE_LIMIT = 1 << 18;
	const size_t size = (size_t)min_u64(region->end - region->start, SIZE_LIMIT);
	AUTO_FREE char *const bytes = allocate(size, 1);
	struct sym_module *const binary = sym_resolver_add(unwinder->files->resolver);
	struct spool spool = {};

	binary->path = format_string("[vdso]");
	module->binary = binary;
	module->bias = region->start;
	if (heap_copy_saved(unwinder->space, region->start, bytes, size) == size &&
		spool_open(&spool, binary->path, &binary->problem)) {
		spool_write(&spool, (struct text){ bytes, size });
		binary->is_usable = spool_map(
			&spool, &binary->file, binary->path, &binary->problem);
	}
	spool_close(&spool);
	if (binary->is_usable)
		open_session(unwinder, module, region->start, region->end);
}

const struct unwind_module *
unwind_module_at(struct heap_unwinder *unwinder, uint64_t address)
{
	const struct heap_place place = heap_place_at(unwinder->files, address);

	if (place.region == nullptr ||
		(place.module == nullptr && place.region->start != unwinder->space->vdso))
		return nullptr;

	const uint64_t start = place.module != nullptr ? place.module->range.from :
							 place.region->start;
	struct unwind_module *const module = table_get(
		&unwinder->modules, table_number_key(&start));

	if (module->binary == nullptr && place.module != nullptr)
		open_file(unwinder, module, place.module);
	else if (module->binary == nullptr)
		open_vdso(unwinder, module, place.region);
	return module;
}

void
unwind_modules_free(struct heap_unwinder *unwinder)
{
	for (uint32_t id = 0; (id = table_next(&unwinder->modules, id)) != 0;)
		dwfl_end(((struct unwind_module *)table_value(&unwinder->modules, id))->dwfl);
}

/* The outermost frame says that its return address is undefined. */
static enum rule
rule_in(Dwarf_CFI *cfi, uint64_t linked)
{
	Dwarf_Frame *frame;
	Dwarf_Op room[3];
	Dwarf_Op *operations;
	size_t count;
	bool is_signal;

	if (cfi == nullptr || dwarf_cfi_addrframe(cfi, linked, &frame) != 0)
		return RULE_NONE;

	const int return_register = dwarf_frame_info(frame, nullptr, nullptr, &is_signal);
	const bool is_outermost = dwarf_frame_register(
					  frame, return_register, room, &operations, &count) == 0 &&
		count == 0 && operations != nullptr;

	free(frame);
	if (is_outermost)
		return RULE_OUTERMOST;
	return is_signal ? RULE_SIGNAL : RULE_CALL;
}

static enum rule
find_rule(const struct unwind_module *module, uint64_t address)
{
	Dwarf_Addr bias = 0;
	Dwarf_CFI *cfi = dwfl_module_eh_cfi(module->in_dwfl, &bias);
	const enum rule rule = rule_in(cfi, address - bias);

	if (rule != RULE_NONE || !module->has_debug_frame)
		return rule;
	cfi = dwfl_module_dwarf_cfi(module->in_dwfl, &bias);
	return rule_in(cfi, address - bias);
}

struct visit {
	const struct heap_unwinder *unwinder;
	int frames;
};

/* A register that the rules do not speak of keeps its value. */
static int
take_caller(Dwfl_Frame *frame, void *argument)
{
	struct visit *const visit = argument;
	const struct register_set *const set = visit->unwinder->set;
	uint64_t *const registers = visit->unwinder->state->registers;
	Dwarf_Word value;

	if (++visit->frames == 1)
		return DWARF_CB_OK;
	for (unsigned i = 0; i < set->dwarf_count; i++)
		if (dwfl_frame_reg(frame, i, &value) == 0)
			registers[register_index(set, i)] = value;
	if (dwfl_frame_pc(frame, &value, nullptr))
		registers[set->pc] = unwind_plain_address(visit->unwinder->space, value);
	return DWARF_CB_ABORT;
}

enum step
unwind_by_cfi(struct heap_unwinder *unwinder, struct frame_state *state, uint64_t address)
{
	const struct unwind_module *const module = unwind_module_at(unwinder, address);
	struct visit visit = { unwinder, 0 };

	if (module == nullptr || module->dwfl == nullptr)
		return STEP_NO_RULE;

	enum rule *const rule = table_get(&unwinder->rules, table_number_key(&address));

	if (*rule == 0)
		*rule = find_rule(module, address);
	if (*rule == RULE_NONE || *rule == RULE_OUTERMOST)
		return *rule == RULE_NONE ? STEP_NO_RULE : STEP_OUTERMOST;
	unwinder->state = state;
	(void)dwfl_getthread_frames(module->dwfl, 1, take_caller, &visit);
	state->is_return = *rule == RULE_CALL;
	return visit.frames == 2 ? STEP_TAKEN : STEP_FAILED;
}
