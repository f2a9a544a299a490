#include "qtrace/functions.h"

void
qt_function_table_init(struct qt_function_table *functions)
{
	*functions = (struct qt_function_table){};
	table_init(&functions->numbers, sizeof(uint32_t));
	names_init(&functions->names);
	(void)qt_function_at(functions, &(struct qt_location){ .in_file = SYM_NOWHERE });
}

void
qt_function_table_free(struct qt_function_table *functions)
{
	free(functions->entries.at);
	table_free(&functions->numbers);
	names_free(&functions->names);
}

static struct text
keep(struct qt_function_table *functions, struct text name)
{
	return name.bytes != nullptr ? names_intern(&functions->names, name) : name;
}

static bool
is_stub(struct text symbol)
{
	return symbol.bytes != nullptr &&
		(text_ends(symbol, "@plt") || text_starts(symbol, ".plt") ||
			text_is(symbol, ".iplt") || text_starts(symbol, "_dl_runtime_resolve"));
}

uint32_t
qt_function_at(struct qt_function_table *functions, const struct qt_location *location)
{
	const struct sym_location *const in_file = &location->in_file;
	struct qt_function_entry entry = { .location = *location,
		.start = in_file->table != nullptr ? in_file->link_address - in_file->offset :
						     NUMBER_UNKNOWN };

	entry.location.object = keep(functions, location->object);
	entry.location.symbol = keep(functions, location->symbol);

	const uint64_t key[] = { (uintptr_t)entry.location.object.bytes,
		(uintptr_t)entry.location.symbol.bytes, entry.start,
		(uintptr_t)location->unresolved };
	uint32_t *const number = table_get(
		&functions->numbers, (struct text){ (const char *)key, sizeof(key) });

	if (functions->numbers.count > functions->entries.count) {
		entry.is_stub = is_stub(location->symbol);
		*number = (uint32_t)functions->entries.count;
		vec_push(&functions->entries, entry);
	}
	return *number;
}

struct sym_line
qt_function_line(const struct qt_function_entry *function)
{
	struct sym_table *const table = function->location.in_file.table;

	if (table == nullptr)
		return (struct sym_line){};

	struct sym_line line = sym_find_line(table, function->start);

	/* Its first instruction may be one that was inlined from another file. */
	for (uint32_t id = sym_find_inline(table, function->start); id != SYM_NONE;
		id = sym_get_inline(table, id).caller)
		if (sym_get_inline(table, id).call.line != 0)
			line = sym_get_inline(table, id).call;
	return line;
}
