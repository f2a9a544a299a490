#include "heap/unwind/unwind.h"

#include <stdlib.h>

#include "heap/unwind/state.h"

/* A caller's frame is above its callee's, but for a change of stack, as for a signal handler. */
constexpr int STACK_CHANGES_LIMIT = 100;

struct heap_unwinder *
heap_unwinder_open(struct heap_space *space, struct heap_files *files)
{
	const struct register_set *const set = register_set_of(space->machine);

	if (space->source != HEAP_CORE && space->source != HEAP_PROCESS) {
		heap_space_refuse(space, "is no core, and has no threads; heapmap reads it");
		return nullptr;
	}
	if (set == nullptr) {
		heap_space_refuse(space, "is of a processor whose registers are not known");
		return nullptr;
	}
	if (space->thread_count == 0) {
		if (!space->is_damaged)
			heap_space_refuse(space, "the registers of its threads are not known");
		return nullptr;
	}

	struct heap_unwinder *const unwinder = allocate(1, sizeof(*unwinder));

	*unwinder = (struct heap_unwinder){ space, files, .set = set };
	table_init(&unwinder->modules, sizeof(struct unwind_module));
	table_init(&unwinder->rules, sizeof(uint64_t));
	return unwinder;
}

void
heap_unwinder_close(struct heap_unwinder *unwinder)
{
	if (unwinder == nullptr)
		return;
	unwind_modules_free(unwinder);
	table_free(&unwinder->modules);
	table_free(&unwinder->rules);
	free(unwinder);
}

/* Add the frame of a state, and turn that into its caller's. */
static enum step
step(struct heap_unwinder *unwinder, struct frame_state *state, struct heap_stack *stack)
{
	const uint64_t pc = state->registers[unwinder->set->pc];
	const bool is_signal = unwind_is_signal_return(unwinder, pc);
	const uint64_t site = pc - (state->is_return && !is_signal);

	vec_push(&stack->frames, (struct heap_frame){ pc, .site = site });
	if (is_signal)
		return unwind_signal(unwinder, state);

	const enum step result = state->lacks_stack_pointer ? STEP_NO_RULE :
							      unwind_by_cfi(unwinder, state, site);

	return result == STEP_NO_RULE ? unwind_by_convention(unwinder, state) : result;
}

void
heap_unwind(
	struct heap_unwinder *unwinder, const struct heap_thread *thread, struct heap_stack *stack)
{
	const struct register_set *const set = unwinder->set;
	struct frame_state state = {};
	uint64_t *const pc = &state.registers[set->pc];
	const uint64_t *const pointer = &state.registers[set->stack_pointer];

	memcpy(state.registers, thread->registers, sizeof(state.registers));
	stack->frames.count = 0;
	for (int changes = 0;
		changes < STACK_CHANGES_LIMIT && stack->frames.count < HEAP_FRAMES_LIMIT;) {
		const uint64_t old_pc = *pc;
		const uint64_t old_pointer = *pointer;
		const enum step result = step(unwinder, &state, stack);

		if (result == STEP_OUTERMOST)
			return;
		/* A signal may have come from a jump to anywhere, but a call is always in code. */
		if (result == STEP_FAILED || (*pc == old_pc && *pointer == old_pointer) ||
			(state.is_return && !unwind_may_be_code(unwinder->space, *pc - 1) &&
				!unwind_is_signal_return(unwinder, *pc)))
			break;
		changes += *pointer <= old_pointer;
	}
	vec_push(&stack->frames, (struct heap_frame){ NUMBER_UNKNOWN, .site = NUMBER_UNKNOWN });
}

/* V8 maps its builtins a second time, near its other code. This gives their first address. */
static uint64_t
address_as_loaded(struct heap_files *files, uint64_t address)
{
	const struct heap_place place = heap_place_at(files, address);

	if (place.module != nullptr || place.region == nullptr || !region_is_file(place.region))
		return address;

	const struct heap_file *const file = heap_link_of(files, place.region)->file;
	const uint64_t offset = region_file_offset(place.region, address);

	for (size_t i = 0; file->module != nullptr && i < file->segment_count; i++)
		if (offset - file->segments[i].p_offset < file->segments[i].p_filesz)
			return file->module->bias + file->segments[i].p_vaddr + offset -
				file->segments[i].p_offset;
	return address;
}

static struct sym_location
locate(struct heap_unwinder *unwinder, struct heap_frame *frame)
{
	const uint64_t site = address_as_loaded(unwinder->files, frame->site);
	struct heap_place place;
	struct sym_location location;

	heap_locate(unwinder->files, &site, 1, true, &place, &location);

	uint64_t *const unnamed = heap_unresolved_count(unwinder->files, &place, &location);
	const struct unwind_module *const vdso = place.module == nullptr ?
		unwind_module_at(unwinder, frame->site) :
		nullptr;

	if (unnamed != nullptr)
		++*unnamed;
	frame->object = vdso != nullptr ? text_of("[vdso]") : heap_place_object(&place);
	if (vdso != nullptr)
		location = sym_locate_one(vdso->binary, vdso->bias, frame->site);
	location.offset += frame->address - frame->site;
	return location;
}

void
heap_stack_locate(struct heap_unwinder *unwinder, struct heap_stack *stack, size_t count)
{
	stack->locations.count = 0;
	for (size_t i = 0; i < count; i++)
		vec_push(&stack->locations, locate(unwinder, &stack->frames.at[i]));
}

void
heap_stack_free(struct heap_stack *stack)
{
	free(stack->frames.at);
	free(stack->locations.at);
}
