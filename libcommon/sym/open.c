/* Tell a file's format by its content, and have it read. */
#include <stdlib.h>

#include "base/memory.h"
#include "io/input.h"
#include "magic/magic.h"
#include "sym/formats/format.h"
#include "sym/formats/windows_program.h"
#include "sym/line_table.h"

constexpr size_t SIGN_WINDOW = 4096;

/* In the order in which they are tried. GNU ld's sign may be anywhere, so it is looked for last. */
static const struct sym_format *const formats[] = {
	&sym_format_elf,
	&sym_format_breakpad,
	&sym_format_ld64,
	&sym_format_lld,
	&sym_format_wasm,
	&sym_format_armlink,
	&sym_format_iar,
	&sym_format_ti,
	&sym_format_msvc,
	&sym_format_delphi,
	&sym_format_nm,
	&sym_format_perf,
	&sym_format_gnu,
};

static const char *
what_else(struct text start)
{
	const char *const advice = magic_look_alike(start, FILE_SYMBOLS);

	if (advice != nullptr)
		return advice;
	return start.length == 0 ?
		"is empty" :
		magic_advice(start, FILE_SYMBOLS, "is no linker map, symbol list or ELF file");
}

static bool
read_elf_image(struct sym_table *table)
{
	const char *const problem = sym_add_elf_sections(table);

	if (problem != nullptr)
		report_add(table->report, STATUS_FAILED, "%s: %s", table->path, problem);
	return problem == nullptr;
}

static bool
read_any_format(struct sym_table *table)
{
	const struct text content = mapped_file_text(&table->mapped);
	const struct text start = { content.bytes, (size_t)min_u64(content.length, SIGN_WINDOW) };
	const char *const foreign = sym_format_elf.recognises(content) && !magic_is_core(start) ?
		nullptr :
		magic_if_binary(start);

	for (size_t i = 0; foreign == nullptr && i < countof(formats); i++) {
		if (!formats[i]->recognises(content))
			continue;
		if (!formats[i]->read(table))
			return false;
		if (table->options.flags & SYM_IMAGE)
			return formats[i] != &sym_format_elf || read_elf_image(table);
		if (table->entry_count == 0 && !sym_has_fault(table))
			report_add(
				table->report, STATUS_FAILED, "%s: holds no symbols", table->path);
		return table->entry_count > 0 || table->report->status == STATUS_DAMAGED;
	}
	report_add(table->report, STATUS_FAILED, "%s: %s", table->path,
		foreign != nullptr ? foreign : what_else(start));
	return false;
}

static bool
open_mapped(struct sym_table *table, const char *path)
{
	table->path = arena_copy(&table->arena, text_of(path)).bytes;
	if (table->owns_mapped)
		mapped_file_close(&table->mapped);
	table->owns_mapped = true;
	return mapped_file_open(&table->mapped, path, table->report);
}

/* A Windows program has no symbols of its own, but the time of its link ties it to its map. */
static bool
read_map_beside(struct sym_table *table)
{
	const char *const program = table->path;
	const uint32_t timestamp = windows_program_timestamp(mapped_file_text(&table->mapped));
	AUTO_FREE char *const path = windows_program_map(program, table->report);
	const bool is_read = path != nullptr && open_mapped(table, path) && read_any_format(table);

	if (!is_read || table->timestamp == 0 || table->timestamp == timestamp)
		return is_read;
	report_add(table->report, STATUS_FAILED,
		"%s: is from another link than %s; to use it anyway, give the map itself",
		table->path, program);
	return false;
}

static struct sym_table *
new_table(const char *path, const struct sym_options *options, struct report *report)
{
	struct sym_table *const table = allocate(1, sizeof(*table));

	table->options = *options;
	table->report = report;

	table->facts.address_digits = 16;
	table->facts.module = arena_copy(&table->arena, text_of(path));
	table_init(&table->objects, 0);
	table_init(&table->refused_files, 0);
	table_init(&table->parts, sizeof(uint64_t));
	table_init(&table->readable_names, sizeof(struct text));
	if (options->flags & (SYM_LINES | SYM_INLINES))
		table->sources = sym_sources_open();

	return table;
}

/* Returns the table, or closes it and returns NULL. */
static struct sym_table *
read_table(struct sym_table *table)
{
	if (!(windows_program_recognises(mapped_file_text(&table->mapped)) ?
			    read_map_beside(table) :
			    read_any_format(table))) {
		sym_close(table);
		return nullptr;
	}
	sym_doubt_overlays(table);
	sym_doubts_finish(&table->doubts);
	if (!(table->options.flags & SYM_UNSORTED))
		sym_sort(table);
	if (table->sources != nullptr)
		sym_sources_finish(table);
	return table;
}

struct sym_table *
sym_open(const char *path, const struct sym_options *options, struct report *report)
{
	struct sym_table *const table = new_table(path, options, report);

	table->earlier_messages = report->messages.length;
	if (open_mapped(table, path))
		return read_table(table);
	sym_close(table);
	return nullptr;
}

struct sym_table *
sym_open_mapped(const char *path, const struct mapped_file *file, const struct sym_options *options,
	struct report *report)
{
	struct sym_table *const table = new_table(path, options, report);

	table->path = table->facts.module.bytes;
	table->mapped = *file;
	return read_table(table);
}

struct sym_table *
sym_open_empty(const char *name, const struct sym_options *options, struct report *report)
{
	struct sym_table *const table = new_table(name, options, report);

	table->path = table->facts.module.bytes;
	return table;
}

void
sym_add_function(struct sym_table *table, struct range range, struct text raw_name)
{
	sym_add(table, range.from, range.to, SYM_SIZED, arena_copy(&table->arena, raw_name))
		->is_code = true;
}

/* Free the parts that a subset only borrows. */
static void
free_file(struct sym_table *table)
{
	if (table->close_reader != nullptr)
		table->close_reader(table->reader_state);
	sym_sources_close(table->sources);
	sym_doubts_close(&table->doubts, table->path, table->report);
	if (table->owns_mapped)
		mapped_file_close(&table->mapped);
	sym_image_free(&table->image);
	table_free(&table->objects);
	table_free(&table->refused_files);
	table_free(&table->parts);
	free(table->code.at);
	free(table->segments.at);
}

void
sym_close(struct sym_table *table)
{
	if (table == nullptr)
		return;
	if (!table->is_subset)
		free_file(table);
	arena_free(&table->arena);
	pages_free(table->entries, table->entry_capacity * sizeof(*table->entries));
	table_free(&table->readable_names);
	range_map_free(&table->ranges);
	free(table->order);
	free(table);
}
