#include "qtrace/stack/sites.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/arch/flow.h"
#include "qtrace/records.h"

static struct qt_ending
ending_of(const struct qt_sites *sites, const struct qt_code *code)
{
	if (code->insns == 0)
		return (struct qt_ending){ QT_FLOW_DIRECT, 0 };
	return code->isa->ending(qt_code_bytes(sites->trace, code),
		qt_code_word(sites->trace, code, code->insns - 1).bytes);
}

static uint64_t
end_of(const struct qt_sites *sites, const struct qt_code *code)
{
	return code->address + qt_code_bytes(sites->trace, code).length;
}

static void
find_return_addresses(struct qt_sites *sites)
{
	table_init(&sites->return_addresses, 0);
	for (size_t block = 0; block < sites->count; block++) {
		const struct qt_code *const code = qt_code(sites->trace, block);
		const enum qt_flow flow = ending_of(sites, code).flow;
		const uint64_t end = end_of(sites, code);

		if (flow == QT_FLOW_CALL || flow == QT_FLOW_MAYBE_CALL)
			(void)table_intern(&sites->return_addresses, table_number_key(&end));
	}
}

void
qt_sites_init(struct qt_sites *sites, struct qt_trace *trace, struct qt_locator *locator,
	struct range selected)
{
	*sites = (struct qt_sites){
		.trace = trace,
		.locator = locator,
		.selected = selected,
		.count = qt_code_count(trace),
		.lost = { .address = NUMBER_UNKNOWN, .is_selected = range_is_all(selected) },
	};
	sites->sites = allocate(sites->count, sizeof(*sites->sites));
	sites->keys = allocate(sites->count, sizeof(*sites->keys));
	table_init(&sites->frames, 0);
	stack_tree_init(&sites->chains);
	find_return_addresses(sites);
}

void
qt_sites_free(struct qt_sites *sites)
{
	free(sites->sites);
	free(sites->keys);
	table_free(&sites->return_addresses);
	table_free(&sites->frames);
	buffer_free(&sites->name);
	stack_tree_free(&sites->chains);
	free(sites->word_labels);
	sym_list_free(&sites->inlined);
}

void
qt_sites_switch_to(struct qt_sites *sites, const struct qt_memory *memory)
{
	sites->memory = memory;
	sites->context = qt_context_of(memory);
}

uint32_t
qt_sites_frame(struct qt_sites *sites, struct text symbol, struct text object)
{
	if (symbol.bytes != nullptr)
		return table_intern(&sites->frames, symbol);
	if (object.bytes == nullptr)
		return QT_FRAME_UNKNOWN;
	sites->name.length = 0;
	buffer_add_byte(&sites->name, '[');
	buffer_add(&sites->name, path_base(object));
	buffer_add_byte(&sites->name, ']');
	return table_intern(&sites->frames, buffer_text(&sites->name));
}

struct text
qt_sites_frame_name(const struct qt_sites *sites, uint32_t frame)
{
	return frame != QT_FRAME_UNKNOWN ? table_key(&sites->frames, frame) : (struct text){};
}

static uint32_t
marked_frame(struct qt_sites *sites, uint32_t frame)
{
	sites->name.length = 0;
	buffer_add(&sites->name,
		frame != QT_FRAME_UNKNOWN ? qt_sites_frame_name(sites, frame) : text_of("?"));
	buffer_add(&sites->name, text_of("_[k]"));
	return table_intern(&sites->frames, buffer_text(&sites->name));
}

/* GCC moves unlikely code, such as a throw, to a symbol of its own. It is still the same call. */
static void
join_cold_part(struct qt_location *location)
{
	static const char *const suffixes[] = { ".cold", " [clone .cold]" };

	for (size_t i = 0; i < countof(suffixes); i++) {
		if (location->symbol.bytes != nullptr && text_ends(location->symbol, suffixes[i])) {
			location->symbol.length -= strlen(suffixes[i]);
			location->offset = NUMBER_UNKNOWN;
		}
	}
}

static bool
is_raiser(struct text symbol)
{
	return text_is(symbol, "_Unwind_RaiseException") ||
		text_is(symbol, "_Unwind_Resume_or_Rethrow") ||
		text_is(symbol, "_Unwind_ForcedUnwind");
}

/* Those of glibc, Go and Boost. Any other shows once a return goes astray. */
static bool
is_switcher(struct text symbol)
{
	static const char *const names[] = { "swapcontext", "__swapcontext", "setcontext",
		"__setcontext", "__start_context", "__startcontext", "gogo", "runtime.gogo",
		"runtime.gogo.abi0", "jump_fcontext", "ontop_fcontext" };

	for (size_t i = 0; i < countof(names); i++)
		if (text_is(symbol, names[i]))
			return true;
	return false;
}

static uint32_t
chain_of(struct qt_sites *sites, const struct qt_site *site, const struct sym_location *in_file)
{
	uint32_t chain = stack_push(&sites->chains, STACK_EMPTY, site->frame);

	if (in_file->inlined == SYM_NONE)
		return chain | QT_LABEL_CHAIN;
	sym_list_inlined(&sites->inlined, in_file->table, in_file->inlined);
	for (size_t i = 0; i < sites->inlined.items.count; i++) {
		const uint32_t frame = qt_sites_frame(
			sites, sites->inlined.items.at[i], (struct text){});

		chain = stack_push(&sites->chains, chain,
			site->is_kernel && sites->marks_kernel ? marked_frame(sites, frame) :
								 frame);
	}
	return chain | QT_LABEL_CHAIN;
}

static struct qt_site
locate(struct qt_sites *sites, uint64_t address)
{
	const struct qt_target *const target = qt_target(sites->trace);
	struct qt_location location = qt_locate(sites->locator, sites->memory, address);
	const uint32_t function = sites->functions != nullptr ?
		qt_function_at(sites->functions, &location) :
		QT_FUNCTION_UNKNOWN;

	join_cold_part(&location);
	/* Every stripped file has one, so it would merge them all. */
	if (text_is(location.symbol, ".text"))
		location.symbol = (struct text){};

	const uint32_t frame = qt_sites_frame(sites, location.symbol, location.object);
	const bool has_symbol = location.symbol.bytes != nullptr &&
		!text_starts(location.symbol, ".");
	const bool unwinds_caller = text_is(location.symbol, "_Unwind_Resume") ||
		text_is(location.symbol, "__cxa_end_cleanup");
	const bool is_kernel = address >= target->kernel_start &&
		!range_holds(target->user_helpers, address);

	struct qt_site site = {
		.address = address,
		.end = address,
		.unnamed = location.unresolved,
		.frame = is_kernel && sites->marks_kernel ? marked_frame(sites, frame) : frame,
		.has_symbol = has_symbol,
		.starts_symbol = has_symbol && location.offset == 0,
		.is_unwinder = unwinds_caller || is_raiser(location.symbol),
		.unwinds_caller = unwinds_caller,
		.switches_stacks = !qt_has_kernel(target) && is_switcher(location.symbol),
		.follows_call = table_look_up(&sites->return_addresses,
					table_number_key(&address)) != nullptr,
		.is_kernel = is_kernel,
		.hides_signals = !qt_has_kernel(target),
		.is_selected = range_holds(sites->selected, address),
	};

	if (sites->has_chains)
		site.label = chain_of(sites, &site, &location.in_file);
	else
		site.label = sites->functions != nullptr ? function : site.frame;
	return site;
}

struct qt_site
qt_site_of_address(struct qt_sites *sites, uint64_t address)
{
	return locate(sites, address);
}

static uint64_t
key_of(const struct qt_site *site, uint64_t context)
{
	return context << 32 | (site->label & QT_LABEL_CHAIN ? site->frame : site->label) << 2 |
		(site->is_selected ? QT_KEY_SELECTED : 0) |
		(site->flow != QT_FLOW_DIRECT ? QT_KEY_MAY_LEAVE : 0);
}

static void
label_words(struct qt_sites *sites, struct qt_site *site, const struct qt_code *code)
{
	sites->word_labels = grow(sites->word_labels, &sites->word_capacity,
		(size_t)code->first + code->insns, sizeof(*sites->word_labels));
	for (size_t i = 0; i < code->insns; i++) {
		const struct qt_location location = qt_locate(
			sites->locator, sites->memory, qt_code_word(sites->trace, code, i).address);

		sites->word_labels[code->first + i] = site->label = chain_of(
			sites, site, &location.in_file);
	}
}

const struct qt_site *
qt_sites_learn(struct qt_sites *sites, uint32_t block)
{
	const struct qt_code *const code = qt_code(sites->trace, block);

	if (code == nullptr)
		return &sites->lost;

	const struct qt_ending ending = ending_of(sites, code);
	struct qt_site *const site = &sites->sites[block];

	*site = locate(sites, code->address);
	site->end = end_of(sites, code);
	site->is_unwinder |= qt_code_ends(
		qt_code_bytes(sites->trace, code), &code->isa->landing, 1);
	site->is_one_word = code->insns == 1;
	site->branch_target = site->end + (uint64_t)ending.branch;
	site->flow = ending.flow;
	if (sites->has_chains)
		label_words(sites, site, code);
	sites->keys[block] = key_of(site, site->is_kernel ? QT_ANY_CONTEXT : sites->context);
	return site;
}
