#include "cli/symbol_columns.h"

static const struct sym_location *
location_of(const void *record, size_t index)
{
	return &((const struct symbol_rows *)record)->locations[index];
}

static struct sym_symbol
symbol_of(const void *record, size_t index)
{
	return sym_get(location_of(record, index)->table, location_of(record, index)->symbol);
}

bool
symbol_is_found(const void *record, size_t index)
{
	return location_of(record, index)->table != nullptr;
}

bool
symbol_is_named(const void *record, size_t index)
{
	return symbol_is_found(record, index) && symbol_of(record, index).raw_name.length > 0;
}

bool
symbol_has_line(const void *record, size_t index)
{
	return location_of(record, index)->line.line != 0;
}

/* Where there is no line, the debug information does not tell that nothing was inlined. */
bool
symbol_has_debug_info(const void *record, size_t index)
{
	const struct sym_location *const location = location_of(record, index);

	return location->table != nullptr &&
		(location->inlined != SYM_NONE || location->line.file != 0);
}

struct value
symbol_name(const void *record, size_t index)
{
	return value_text(sym_location_name(location_of(record, index)));
}

struct value
symbol_offset(const void *record, size_t index)
{
	return value_number(location_of(record, index)->offset);
}

struct value
symbol_object(const void *record, size_t index)
{
	const struct text object = symbol_of(record, index).object;

	return value_text(
		object.length > 0 ? object : sym_facts(location_of(record, index)->table)->module);
}

struct value
symbol_start(const void *record, size_t index)
{
	return value_address(symbol_of(record, index).start + location_of(record, index)->bias);
}

struct value
symbol_size(const void *record, size_t index)
{
	const struct sym_symbol symbol = symbol_of(record, index);

	return value_number((symbol.end - symbol.start)
		<< sym_facts(location_of(record, index)->table)->word_shift);
}

struct value
symbol_raw_name(const void *record, size_t index)
{
	return value_text(symbol_of(record, index).raw_name);
}

struct value
symbol_file(const void *record, size_t index)
{
	const struct sym_location *const location = location_of(record, index);

	return value_text(sym_file_name(location->table, location->line.file));
}

struct value
symbol_line(const void *record, size_t index)
{
	return value_number(location_of(record, index)->line.line);
}

static struct value
list_value(const void *record, size_t index,
	void (*fill)(struct sym_list *, struct sym_table *, uint32_t), uint32_t id)
{
	struct sym_list *const list = ((const struct symbol_rows *)record)->list;

	fill(list, location_of(record, index)->table, id);
	return value_list(list->items.at, list->items.count);
}

struct value
symbol_aliases(const void *record, size_t index)
{
	return list_value(record, index, sym_list_aliases, location_of(record, index)->symbol);
}

struct value
symbol_inlined(const void *record, size_t index)
{
	return list_value(record, index, sym_list_inlined, location_of(record, index)->inlined);
}

struct value
symbol_inlined_at(const void *record, size_t index)
{
	return list_value(record, index, sym_list_calls, location_of(record, index)->inlined);
}

bool
symbol_needs_source(const struct tool *tool)
{
	return tool->layout.needs & (SYM_LINES | SYM_INLINES);
}

static bool
has_column(const struct header *header, enum column column)
{
	return header_find_column(header, column) != FIELD_ABSENT;
}

bool
header_is_of_blocks(const struct header *header)
{
	return !has_column(header, COL_WORD) && !has_column(header, COL_TARGET) &&
		!has_column(header, COL_KIND) &&
		(has_column(header, COL_INSNS) ||
			(has_column(header, COL_CYCLES) && has_column(header, COL_STACK)));
}

void
symbol_refuse_blocks(struct tool *tool)
{
	tool->sink.buffer.length = 0;
	tool_fail(tool,
		"these rows are blocks, which span several source lines; for sums by line use qt-insn -sH TRACE | qt-sym -f file,line TRACE | tally -k file,line -w count, or for each block's first line give -k addr");
}
