#include "qtrace/locate.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/code_check.h"
#include "sym/lines.h"

static const struct text kernel_object = TEXT_LITERAL("vmlinux");
static const struct text dynamic_object = TEXT_LITERAL("(dynamic)");
static const char lost_paths[] =
	"the emulator recorded empty paths and names, as its 2010 versions do";

struct qt_locator {
	const struct qt_target *target;
	struct qt_symbol_options options;
	struct report *report;
	struct sym_sysroot *sysroot;
	struct qt_code_check *code_check;
	struct sym_table *kernel;
	bool kernel_fits; /* it has held an address */

	/* Neighbouring addresses are mostly in one file. */
	const char *last_path;
	struct sym_binary *last_binary;

	uint64_t rows_without_kernel;
	uint64_t rows_without_path;
};

struct qt_locator *
qt_locator_open(const struct qt_trace *trace, const struct qt_symbol_options *options,
	struct report *report)
{
	struct qt_locator *const locator = allocate(1, sizeof(*locator));
	const char *const root = options->root != nullptr ? options->root : "/";
	const unsigned flags = options->flags | SYM_CODE_ONLY;
	const struct sym_options for_kernel = { flags | SYM_KERNEL, options->root };

	*locator = (struct qt_locator){
		.target = qt_target(trace), .options = *options, .report = report
	};
	locator->code_check = qt_code_check_open(trace);
	locator->sysroot = sym_sysroot_open(root, locator->target->elf_machine, flags);
	if (options->kernel != nullptr)
		locator->kernel = sym_open(options->kernel, &for_kernel, report);
	if (options->kernel != nullptr && locator->kernel == nullptr) {
		qt_locator_close(locator);
		return nullptr;
	}
	return locator;
}

void
qt_locator_close(struct qt_locator *locator)
{
	if (locator == nullptr)
		return;
	sym_sysroot_close(locator->sysroot);
	qt_code_check_close(locator->code_check);
	sym_close(locator->kernel);
	free(locator);
}

static void
name_from_table(const struct qt_locator *locator, struct sym_table *table, uint64_t address,
	struct qt_place *place)
{
	const uint32_t symbol = range_map_find(sym_ranges(table), address);

	if (symbol == SYM_NONE)
		return;
	place->symbol = sym_name(table, symbol);
	if (place->symbol.bytes != nullptr)
		place->offset = address - sym_start(table, symbol);
	if (locator->options.flags & SYM_LINES) {
		const struct sym_line line = sym_find_line(table, address);

		place->file = sym_file_name(table, line.file);
		place->line = line.line != 0 ? line.line : NUMBER_UNKNOWN;
	}
}

/* Whether the last binary is not the code that ran. Without a build id or a block, earlier blocks
 * must tell. */
static bool
differs(struct qt_locator *locator, uint64_t block, uint64_t address,
	const struct sym_mapping *mapping)
{
	struct sym_binary *const binary = locator->last_binary;

	if (mapping->build_id.length > 0)
		return !text_equal(mapping->build_id, sym_facts(binary->table)->build_id);
	if (block == NUMBER_UNKNOWN)
		return binary->has_differed;
	if (!qt_code_differs(locator->code_check, block, address, mapping, binary->table))
		return false;
	binary->has_differed = true;
	return true;
}

static void
locate_in_mapping(struct qt_locator *locator, const struct qt_memory *memory,
	const struct sym_mapping *mapping, uint64_t address, uint64_t block, struct qt_place *place)
{
	const uint64_t file_offset = address - mapping->start + mapping->file_offset;
	uint64_t link_address;

	if (mapping->name.length == 0) {
		place->mode = mapping->start == memory->program_start ? "program" : nullptr;
		place->unnamed_rows = &locator->rows_without_path;
		return;
	}
	/* Paths are interned, so their pointers can be compared. */
	place->object = mapping->name;
	place->mode = mapping->name.bytes == memory->program.bytes ? "program" : "library";
	if (locator->options.skip_symbols)
		return;
	if (mapping->name.bytes != locator->last_path) {
		locator->last_path = mapping->name.bytes;
		locator->last_binary = sym_sysroot_binary(locator->sysroot, mapping->name);
	}

	struct sym_table *const table = locator->last_binary->table;

	if (table == nullptr)
		place->unnamed_rows = &locator->last_binary->unnamed_rows;
	else if (differs(locator, block, address, mapping))
		place->unnamed_rows = &locator->last_binary->differing_rows;
	else if (sym_address_of_offset(table, file_offset, &link_address))
		name_from_table(locator, table, link_address, place);
	if (place->symbol.bytes == nullptr && place->unnamed_rows == nullptr &&
		sym_facts(table)->lacks_debug_file)
		place->unnamed_rows = &locator->last_binary->stripped_rows;
}

static bool
locate_in_kernel(struct qt_locator *locator, uint64_t address, struct qt_place *place)
{
	const struct qt_target *const target = locator->target;

	for (size_t i = 0; i < target->fixed_range_count; i++) {
		const struct qt_fixed_range *const fixed = &target->fixed_ranges[i];

		if (range_holds(fixed->range, address)) {
			place->object = fixed->object;
			place->symbol = fixed->symbol;
			place->offset = address - fixed->range.from;
			place->mode = "kernel";
			return true;
		}
	}
	if (locator->kernel != nullptr) {
		name_from_table(locator, locator->kernel, address, place);
		if (place->symbol.bytes != nullptr || sym_holds_code(locator->kernel, address))
			place->object = kernel_object;
		locator->kernel_fits |= place->object.bytes != nullptr;
	}
	if (place->object.bytes == nullptr && address < target->kernel_start)
		return false;
	if (place->object.bytes == nullptr)
		place->unnamed_rows = &locator->rows_without_kernel;
	place->mode = "kernel";
	return true;
}

/* A run-time symbol has no size, so it reaches up to the next one or the next mapping. */
static void
locate_in_generated_code(struct qt_locator *locator, const struct qt_memory *memory,
	const struct sym_mapping *mapping_below, uint64_t address, struct qt_place *place)
{
	const struct sym_mapping *const symbol = sym_space_below(memory->symbols, address);

	if (symbol == nullptr || (mapping_below != nullptr && mapping_below->end > symbol->start))
		return;
	place->object = dynamic_object;
	place->symbol = symbol->name;
	place->offset = address - symbol->start;
	place->mode = "program";
	if (symbol->name.length == 0) {
		place->symbol.bytes = nullptr;
		place->unnamed_rows = &locator->rows_without_path;
	}
}

struct qt_place
qt_locate(struct qt_locator *locator, const struct qt_memory *memory, uint64_t address,
	uint64_t block)
{
	struct qt_place place = { .offset = NUMBER_UNKNOWN, .line = NUMBER_UNKNOWN };

	if (address == NUMBER_UNKNOWN)
		return place;
	if (memory == nullptr) {
		if (address >= locator->target->kernel_start)
			(void)locate_in_kernel(locator, address, &place);
		return place;
	}

	const struct sym_mapping *const below = sym_space_below(memory->mappings, address);

	if (below != nullptr && address < below->end)
		locate_in_mapping(locator, memory, below, address, block, &place);
	else if (!locate_in_kernel(locator, address, &place))
		locate_in_generated_code(locator, memory, below, address, &place);
	return place;
}

void
qt_locator_warn(const struct qt_locator *locator, struct sym_total total)
{
	if (locator->options.kernel == nullptr)
		sym_warn_unnamed(locator->report, "the kernel's symbols were not given with -K",
			locator->rows_without_kernel, total);
	else if (!locator->kernel_fits)
		sym_warn_unnamed(locator->report,
			"the file given with -K holds none of the kernel's addresses",
			locator->rows_without_kernel, total);
	sym_warn_unnamed(locator->report, lost_paths, locator->rows_without_path, total);
	sym_sysroot_warn(locator->sysroot, total, locator->report);
}

static void
list_table(struct sym_table *table, struct text object, qt_symbol_visitor *visit, void *argument)
{
	for (uint32_t id = SYM_NONE; (id = sym_next(table, id)) != SYM_NONE;) {
		const struct sym_symbol symbol = sym_get(table, id);
		const struct qt_listed_symbol listed = { object, sym_name(table, id), symbol.start,
			symbol.end - symbol.start };

		visit(argument, &listed);
	}
}

void
qt_locator_list(struct qt_locator *locator, const struct qt_history *history,
	qt_symbol_visitor *visit, void *argument)
{
	struct text path;

	if (locator->kernel != nullptr)
		list_table(locator->kernel, kernel_object, visit, argument);
	for (uint32_t position = 0; qt_history_path(history, &position, &path);) {
		if (path.length == 0) {
			report_add(locator->report, STATUS_OK, "%s", lost_paths);
			continue;
		}

		const struct sym_binary *const binary = sym_sysroot_binary(locator->sysroot, path);

		if (binary->table != nullptr)
			list_table(binary->table, path, visit, argument);
		else
			report_add(locator->report, STATUS_OK, "%s; no symbols to list",
				binary->problem.messages.bytes);
	}
}
