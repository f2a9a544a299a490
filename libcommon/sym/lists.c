#include "sym/lists.h"

#include <stdlib.h>

#include "base/digits.h"
#include "base/memory.h"

void
sym_list_free(struct sym_list *list)
{
	free(list->items.at);
	arena_free(&list->arena);
}

static void
add(struct sym_list *list, struct text item)
{
	vec_push(&list->items, item);
}

static void
reverse(struct sym_list *list)
{
	for (size_t i = 0; i < list->items.count / 2; i++) {
		const struct text item = list->items.at[i];

		list->items.at[i] = list->items.at[list->items.count - 1 - i];
		list->items.at[list->items.count - 1 - i] = item;
	}
}

void
sym_list_aliases(struct sym_list *list, struct sym_table *table, uint32_t symbol)
{
	list->items.count = 0;
	for (; symbol != SYM_NONE; symbol = sym_next_alias(table, symbol)) {
		const struct text name = sym_name(table, symbol);

		/* The variants of a constructor differ only while they are mangled. */
		if (list->items.count == 0 ||
			!text_equal(name, list->items.at[list->items.count - 1]))
			add(list, name);
	}
}

void
sym_list_inlined(struct sym_list *list, struct sym_table *table, uint32_t inlined)
{
	for (list->items.count = 0; inlined != SYM_NONE;
		inlined = sym_get_inline(table, inlined).caller) {
		const struct text name = sym_get_inline(table, inlined).raw_name;

		add(list, name.length > 0 ? sym_readable(table, name) : (struct text){});
	}
	reverse(list);
}

static struct text
format_call(struct sym_list *list, const struct sym_table *table, struct sym_line call)
{
	if (call.file == 0 && call.line == 0)
		return (struct text){};

	const struct text file = call.file != 0 ? sym_file_name(table, call.file) : text_of("?");
	char *const start = arena_allocate(&list->arena, file.length + 1 + DIGITS_LIMIT);
	char *end = stpcpy(mempcpy(start, file.bytes, file.length), ":");

	end = call.line != 0 ? put_decimal(end, call.line) : stpcpy(end, "?");
	return (struct text){ start, (size_t)(end - start) };
}

void
sym_list_calls(struct sym_list *list, struct sym_table *table, uint32_t inlined)
{
	arena_clear(&list->arena);
	for (list->items.count = 0; inlined != SYM_NONE;
		inlined = sym_get_inline(table, inlined).caller)
		add(list, format_call(list, table, sym_get_inline(table, inlined).call));
	reverse(list);
}
