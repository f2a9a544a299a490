#include "sym/name_index.h"

#include "base/memory.h"
#include "sym/table.h"

void
sym_name_index_free(struct sym_name_index *index)
{
	if (index->is_built)
		table_free(&index->first_links);
	free(index->links.at);
}

static void
add_names(struct sym_name_index *index, struct sym_table *table, bool are_readable)
{
	for (uint32_t first = SYM_NONE; (first = sym_next(table, first)) != SYM_NONE;) {
		for (uint32_t id = first; id != SYM_NONE; id = sym_next_alias(table, id)) {
			struct text name = sym_get(table, id).raw_name;
			struct text unversioned;

			if (are_readable)
				name = sym_readable(table, name);
			else if (name.bytes[0] != '?' && text_split(&name, '@', &unversioned))
				name = unversioned;

			uint32_t *const head = table_get(&index->first_links, name);

			vec_push(&index->links, (struct sym_name_link){ id, *head });
			*head = (uint32_t)index->links.count;
		}
	}
}

static bool
has_size(struct sym_table *table, uint32_t id, uint64_t size)
{
	const struct sym_symbol symbol = sym_get(table, id);
	const uint32_t next = sym_next(table, id);

	/* Linux takes a module's last function to fill its page, wherever the data are listed. */
	const bool is_last = next == SYM_NONE ||
		(sym_facts(table)->is_relocatable && !sym_get(table, next).is_code);

	return size == 0 ||
		(symbol.end - symbol.start <= size &&
			(is_last || size <= sym_start(table, next) - symbol.start));
}

size_t
sym_find_name(struct sym_name_index *index, struct sym_table *table, struct text name,
	uint64_t size, struct sym_symbol *found)
{
	size_t count = 0;

	if (!index->is_built) {
		sym_sort(table);
		table_init(&index->first_links, sizeof(uint32_t));
		add_names(index, table, false);
		index->is_built = true;
	}
	/* To demangle every name is slow, so that waits for a name that needs it. */
	if (!index->has_readable_names && table_look_up(&index->first_links, name) == nullptr &&
		(text_has(name, ':') || text_has(name, '(') ||
			table->dialect != SYM_DIALECT_PLAIN)) {
		add_names(index, table, true);
		index->has_readable_names = true;
	}

	const uint32_t *const head = table_look_up(&index->first_links, name);

	for (uint32_t link = head != nullptr ? *head : 0; link != 0;
		link = index->links.at[link - 1].next) {
		const uint32_t id = index->links.at[link - 1].id;

		if (has_size(table, id, size) &&
			(count == 0 || sym_start(table, id) != found->start)) {
			*found = sym_get(table, id);
			count++;
		}
	}
	return count;
}
