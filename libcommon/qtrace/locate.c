#include "qtrace/locate.h"

#include <stdlib.h>

#include "base/memory.h"
#include "sym/sysroot.h"

static const struct text kernel_object = TEXT_LITERAL("vmlinux");
static const struct text dynamic_object = TEXT_LITERAL("(dynamic)");
static const char lost_paths[] =
	"the emulator recorded empty paths and names, as its 2010 versions do";

struct qt_locator {
	const struct qt_target *target;
	struct qt_symbol_options options;
	struct report *report;
	struct sym_sysroot *sysroot;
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
	const char *const root = options->root != NULL ? options->root : "/";

	*locator = (struct qt_locator){
		.target = qt_target(trace), .options = *options, .report = report
	};
	locator->sysroot = sym_sysroot_open(root, locator->target->elf_machine, report);
	if (options->kernel != NULL)
		locator->kernel = sym_open(options->kernel, SYM_KERNEL, report);
	if (locator->sysroot == NULL || (options->kernel != NULL && locator->kernel == NULL)) {
		qt_locator_close(locator);
		return NULL;
	}
	return locator;
}

void
qt_locator_close(struct qt_locator *locator)
{
	if (locator == NULL)
		return;
	sym_sysroot_close(locator->sysroot);
	sym_close(locator->kernel);
	free(locator);
}

static void
name_from_table(const struct qt_locator *locator, struct sym_table *table, uint64_t address,
	struct qt_place *place)
{
	struct sym_symbol *const symbol = sym_find(table, address);

	if (symbol == NULL)
		return;
	place->symbol = sym_name(table, symbol, locator->options.keep_mangled);
	place->offset = address - symbol->start;
}

static void
locate_in_mapping(struct qt_locator *locator, const struct qt_memory *memory,
	const struct sym_mapping *mapping, uint64_t address, struct qt_place *place)
{
	uint64_t link_address;

	if (mapping->name.length == 0) {
		place->mode = mapping->start == memory->program_start ? "program" : NULL;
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

	if (table == NULL)
		place->unnamed_rows = &locator->last_binary->unnamed_rows;
	else if (sym_address_of_offset(
			 table, address - mapping->start + mapping->file_offset, &link_address))
		name_from_table(locator, table, link_address, place);
}

static bool
locate_in_kernel(struct qt_locator *locator, uint64_t address, struct qt_place *place)
{
	const struct qt_target *const target = locator->target;

	for (size_t i = 0; i < target->fixed_range_count; i++) {
		const struct qt_fixed_range *const fixed = &target->fixed_ranges[i];

		if (range_holds(fixed->range, address)) {
			*place = (struct qt_place){ fixed->object, fixed->symbol,
				address - fixed->range.from, "kernel", NULL };
			return true;
		}
	}
	if (locator->kernel != NULL) {
		name_from_table(locator, locator->kernel, address, place);
		if (place->symbol.bytes != NULL || sym_holds_code(locator->kernel, address))
			place->object = kernel_object;
		locator->kernel_fits |= place->object.bytes != NULL;
	}
	if (place->object.bytes == NULL && address < target->kernel_start)
		return false;
	if (place->object.bytes == NULL)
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

	if (symbol == NULL || (mapping_below != NULL && mapping_below->end > symbol->start))
		return;
	*place = (struct qt_place){ dynamic_object, symbol->name, address - symbol->start,
		"program", NULL };
	if (symbol->name.length == 0) {
		place->symbol.bytes = NULL;
		place->unnamed_rows = &locator->rows_without_path;
	}
}

struct qt_place
qt_locate(struct qt_locator *locator, const struct qt_memory *memory, uint64_t address)
{
	struct qt_place place = { .offset = NUMBER_UNKNOWN };

	if (address == NUMBER_UNKNOWN)
		return place;
	if (memory == NULL) {
		if (address >= locator->target->kernel_start)
			(void)locate_in_kernel(locator, address, &place);
		return place;
	}

	const struct sym_mapping *const below = sym_space_below(memory->mappings, address);

	if (below != NULL && address < below->end)
		locate_in_mapping(locator, memory, below, address, &place);
	else if (!locate_in_kernel(locator, address, &place))
		locate_in_generated_code(locator, memory, below, address, &place);
	return place;
}

void
qt_locator_warn(const struct qt_locator *locator, uint64_t rows)
{
	if (locator->options.kernel == NULL)
		sym_warn_unnamed(locator->report, "the kernel's symbols were not given with -K",
			locator->rows_without_kernel, rows);
	else if (!locator->kernel_fits)
		sym_warn_unnamed(locator->report,
			"the file given with -K holds none of the kernel's addresses",
			locator->rows_without_kernel, rows);
	sym_warn_unnamed(locator->report, lost_paths, locator->rows_without_path, rows);
	sym_sysroot_warn(locator->sysroot, rows, locator->report);
}

static void
list_table(const struct qt_locator *locator, struct sym_table *table, struct text object,
	qt_symbol_visitor *visit, void *argument)
{
	struct sym_symbol *symbol;

	for (size_t i = 0; (symbol = sym_at(table, i)) != NULL; i++) {
		const struct text name = sym_name(table, symbol, locator->options.keep_mangled);
		const uint64_t size = symbol->end - symbol->start;

		visit(argument, &(struct qt_listed_symbol){ object, name, symbol->start, size });
	}
}

void
qt_locator_list(struct qt_locator *locator, const struct qt_history *history,
	qt_symbol_visitor *visit, void *argument)
{
	struct text path;

	if (locator->kernel != NULL)
		list_table(locator, locator->kernel, kernel_object, visit, argument);
	for (uint32_t position = 0; qt_history_path(history, &position, &path);) {
		if (path.length == 0) {
			report_add(locator->report, STATUS_OK, "%s", lost_paths);
			continue;
		}

		const struct sym_binary *const binary = sym_sysroot_binary(locator->sysroot, path);

		if (binary->table != NULL)
			list_table(locator, binary->table, path, visit, argument);
		else
			report_add(locator->report, STATUS_OK, "%s; no symbols to list",
				binary->problem.messages.bytes);
	}
}
