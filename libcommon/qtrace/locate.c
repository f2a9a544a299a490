#include "qtrace/locate.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/code_check.h"
#include "qtrace/recording.h"
#include "qtrace/stored_names.h"

static const struct text kernel_object = TEXT_LITERAL("vmlinux");
static const struct text dynamic_object = TEXT_LITERAL("(dynamic)");
static const char lost_paths[] =
	"the emulator recorded empty paths and names, as its 2010 versions do";

/* How far above its code most of a file's data lies. */
constexpr uint64_t DATA_REACH = 4 << 20;

struct qt_locator {
	const struct qt_target *target;
	struct qt_symbol_options options;
	struct report *report;
	struct sym_resolver *resolver;
	struct qt_code_check *code_check;
	struct qt_stored_names *stored_names;
	bool is_version_2; /* which may mix processors, and whose run-time symbols have sizes */
	struct sym_module *kernel;
	bool is_kernel_checked, kernel_differs;
	bool kernel_fits; /* it has held an address */

	/* Neighbouring addresses are mostly in one file. */
	struct buffer last_path;
	struct sym_module *last_module;

	uint64_t rows_without_kernel;
	uint64_t rows_without_path;
};

struct qt_locator *
qt_locator_open(const struct qt_trace *trace, const struct qt_symbol_options *options,
	struct report *report)
{
	struct qt_locator *const locator = allocate(1, sizeof(*locator));
	const unsigned flags = options->flags |
		(options->names_data ? SYM_NO_DATA_IN_CODE : SYM_CODE_ONLY);

	*locator = (struct qt_locator){
		.target = qt_target(trace), .options = *options, .report = report
	};

	locator->stored_names = qt_stored_names_open(trace, flags);
	locator->is_version_2 = qt_has_traps(trace);
	locator->resolver = sym_resolver_open(
		&(struct sym_options){ flags, options->root }, report);
	locator->code_check = qt_code_check_open(trace, locator->resolver);
	if (options->kernel != nullptr)
		locator->kernel = sym_resolver_read(locator->resolver, options->kernel, SYM_KERNEL);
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
	sym_resolver_close(locator->resolver);
	qt_code_check_close(locator->code_check);
	qt_stored_names_close(locator->stored_names);

	buffer_free(&locator->last_path);
	free(locator);
}

static void
set_symbol(struct qt_location *location, struct sym_location in_file)
{
	location->in_file = in_file;
	location->symbol = sym_location_name(&in_file);
	if (location->symbol.bytes != nullptr)
		location->offset = in_file.offset;
}

static struct sym_module *
module_of(struct qt_locator *locator, struct text path)
{
	if (locator->last_module != nullptr && text_equal(path, buffer_text(&locator->last_path)))
		return locator->last_module;

	struct sym_module *const module = sym_resolver_find(locator->resolver, path);
	const struct sym_table *const table = sym_module_table(module);

	if (table != nullptr && !locator->is_version_2 &&
		sym_facts(table)->elf_machine != locator->target->elf_machine)
		sym_module_reject(module, "not a binary for the recorded processor");
	locator->last_path.length = 0;
	buffer_add(&locator->last_path, path);
	return locator->last_module = module;
}

/* Name an address in a file at some bias, unless the file is not the one that ran. */
static void
name_from_file(struct qt_locator *locator, struct sym_module *module,
	const struct sym_mapping *mapping, const uint64_t *bias, uint64_t address,
	struct qt_location *location)
{
	const struct sym_table *const table = sym_module_table(module);

	if (table != nullptr &&
		(mapping->build_id.length > 0 ?
				!text_equal(mapping->build_id, sym_facts(table)->build_id) :
				qt_code_differs(locator->code_check, mapping))) {
		location->unresolved = &module->unresolved[SYM_DIFFERS];
		return;
	}
	if (bias != nullptr)
		set_symbol(location, sym_locate_one(module, *bias, address));
	location->unresolved = sym_unresolved_count(module, &location->in_file);
}

static void
set_object(struct qt_location *location, const struct qt_memory *memory,
	const struct sym_mapping *mapping)
{
	location->object = mapping->name;
	location->mode = mapping->name.bytes == memory->program.bytes ? "program" : "library";
}

static void
locate_in_mapping(struct qt_locator *locator, const struct qt_memory *memory,
	const struct sym_mapping *mapping, uint64_t address, struct qt_location *location)
{
	const uint64_t file_offset = address - mapping->start + mapping->file_offset;
	uint64_t link_address = 0;

	if (mapping->name.length == 0) {
		location->mode = mapping->start == memory->program_start ? "program" : nullptr;
		location->unresolved = &locator->rows_without_path;
		return;
	}
	set_object(location, memory, mapping);
	if (locator->options.skip_symbols)
		return;

	struct sym_module *const module = module_of(locator, mapping->name);
	const struct sym_table *const table = sym_module_table(module);
	struct qt_stored_file *const stored = qt_stored_names_replace(
		locator->stored_names, mapping, table);

	if (stored != nullptr) {
		set_symbol(location,
			sym_locate_one(
				&stored->module, address - file_offset - stored->bias, address));
		if (location->symbol.bytes == nullptr ||
			locator->options.flags & (SYM_LINES | SYM_INLINES))
			location->unresolved =
				&module->unresolved[table != nullptr ? SYM_DIFFERS : SYM_UNUSABLE];
		return;
	}

	const bool is_loaded = table != nullptr &&
		sym_address_of_offset(table, file_offset, &link_address);

	name_from_file(locator, module, mapping,
		is_loaded ? &(uint64_t){ address - link_address } : nullptr, address, location);
}

/* A trace has only the mappings of code. A file's segments tell where its data lies. */
static bool
locate_beside_mapping(struct qt_locator *locator, const struct qt_memory *memory,
	const struct sym_mapping *mapping, uint64_t address, struct qt_location *location)
{
	uint64_t bias;

	if (!locator->options.names_data || mapping == nullptr || mapping->name.length == 0)
		return false;

	struct sym_module *const module = module_of(locator, mapping->name);
	const struct sym_table *const table = sym_module_table(module);

	/* Without the file, nothing shows where its data ends, but the user should hear of it. */
	if (table == nullptr && address >= mapping->end && address - mapping->end < DATA_REACH)
		location->unresolved = &module->unresolved[SYM_UNUSABLE];
	if (table == nullptr || !sym_bias_of_mapping(table, mapping, &bias) ||
		!sym_is_loaded(table, address - bias))
		return false;
	set_object(location, memory, mapping);
	name_from_file(locator, module, mapping, &bias, address, location);
	return true;
}

static bool
locate_in_kernel(struct qt_locator *locator, uint64_t address, struct qt_location *location)
{
	const struct qt_target *const target = locator->target;

	for (size_t i = 0; i < target->fixed_range_count; i++) {
		const struct qt_fixed_range *const fixed = &target->fixed_ranges[i];

		if (range_holds(fixed->range, address)) {
			location->object = fixed->object;
			location->symbol = fixed->symbol;
			location->offset = address - fixed->range.from;
			location->mode = "kernel";
			return true;
		}
	}
	if (locator->kernel != nullptr && !locator->is_kernel_checked &&
		!locator->options.skip_symbols) {
		locator->is_kernel_checked = true;
		locator->kernel_differs = qt_kernel_differs(
			locator->code_check, locator->kernel->table);
	}
	if (locator->kernel_differs && address >= target->kernel_start) {
		location->mode = "kernel";
		location->unresolved = &locator->kernel->unresolved[SYM_DIFFERS];
		return true;
	}
	if (locator->kernel != nullptr && !locator->kernel_differs) {
		set_symbol(location, sym_locate_one(locator->kernel, 0, address));
		if (location->symbol.bytes != nullptr ||
			sym_holds_code(locator->kernel->table, address))
			location->object = kernel_object;
		locator->kernel_fits |= location->object.bytes != nullptr;
	}
	if (location->object.bytes == nullptr && address < target->kernel_start)
		return false;
	if (location->object.bytes == nullptr)
		location->unresolved = &locator->rows_without_kernel;
	location->mode = "kernel";
	return true;
}

/* The emulator gives a run-time symbol no size, so it reaches up to the next one or the next
 * mapping. */
static void
locate_in_generated_code(struct qt_locator *locator, const struct qt_memory *memory,
	const struct sym_mapping *mapping_below, uint64_t address, struct qt_location *location)
{
	const struct sym_mapping *const symbol = sym_space_below(memory->symbols, address);

	if (symbol == nullptr || (mapping_below != nullptr && mapping_below->end > symbol->start) ||
		(locator->is_version_2 && address >= symbol->end))
		return;
	location->object = dynamic_object;
	location->symbol = symbol->name;
	location->offset = address - symbol->start;
	location->mode = "program";
	if (symbol->name.length == 0) {
		location->symbol.bytes = nullptr;
		location->unresolved = &locator->rows_without_path;
	}
}

struct qt_location
qt_locate(struct qt_locator *locator, const struct qt_memory *memory, uint64_t address)
{
	struct qt_location location = { .in_file = SYM_NOWHERE, .offset = NUMBER_UNKNOWN };

	if (address == NUMBER_UNKNOWN)
		return location;
	if (memory == nullptr) {
		if (address >= locator->target->kernel_start)
			(void)locate_in_kernel(locator, address, &location);
		return location;
	}

	const struct sym_mapping *const below = sym_space_below(memory->mappings, address);

	if (below != nullptr && address < below->end)
		locate_in_mapping(locator, memory, below, address, &location);
	else if (!locate_in_kernel(locator, address, &location) &&
		!locate_beside_mapping(locator, memory, below, address, &location) &&
		!locate_beside_mapping(locator, memory, sym_space_above(memory->mappings, address),
			address, &location))
		locate_in_generated_code(locator, memory, below, address, &location);
	return location;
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
	sym_resolver_warn(locator->resolver, total);
	sym_resolver_report_faults(locator->resolver);
}

static void
list_table(struct sym_table *table, struct text object, qt_symbol_visitor *visit, void *argument)
{
	for (uint32_t id = SYM_NONE; (id = sym_next(table, id)) != SYM_NONE;) {
		struct qt_location listed = { .object = object };

		set_symbol(&listed, (struct sym_location){ .table = table, .symbol = id });
		visit(argument, &listed);
	}
}

void
qt_locator_list(struct qt_locator *locator, const struct qt_history *history,
	qt_symbol_visitor *visit, void *argument)
{
	struct text path;

	if (locator->kernel != nullptr)
		list_table(locator->kernel->table, kernel_object, visit, argument);
	for (uint32_t position = 0; qt_history_path(history, &position, &path);) {

		if (path.length == 0) {
			report_add(locator->report, STATUS_OK, "%s", lost_paths);
			continue;
		}

		struct sym_module *const module = module_of(locator, path);

		if (sym_module_table(module) != nullptr)
			list_table(module->table, path, visit, argument);
		else
			report_add(locator->report, STATUS_OK, "%s; no symbols to list",
				module->problem.messages.bytes);
	}
}
