#include "heap/hprof/ids.h"

#include "base/sort.h"

uint32_t
id_number(const struct table *table, uint64_t id)
{
	const uint32_t *const number = table_look_up(table, table_number_key(&id));

	return number != nullptr ? *number : 0;
}

void
id_set_init(struct id_set *set)
{
	*set = (struct id_set){};
	table_init(&set->numbers, sizeof(uint32_t));
}

void
id_set_free(struct id_set *set)
{
	table_free(&set->numbers);
	free(set->pages.at);
}

struct id_page *
id_set_page(struct id_set *set, uint64_t id)
{
	const uint64_t start = id - id % ID_PAGE_SPAN;
	uint32_t *const number = table_get(&set->numbers, table_number_key(&start));

	if (*number == 0) {
		vec_push(&set->pages, (struct id_page){ .start = start });
		*number = (uint32_t)set->pages.count;
	}
	return &set->pages.at[*number - 1];
}

bool
id_set_merge(struct id_set *set, const struct id_set *other)
{
	uint32_t common = 0;

	for (size_t i = 0; i < other->pages.count; i++) {
		const struct id_page *const from = &other->pages.at[i];
		struct id_page *const to = id_set_page(set, from->start);

		for (size_t j = 0; j < ID_PAGE_WORDS; j++) {
			common |= to->words[j].bits & from->words[j].bits;
			to->words[j].bits |= from->words[j].bits;
		}
	}
	return common == 0;
}

uint64_t
id_set_finish(struct id_set *set)
{
	AUTO_FREE uint32_t *const order = sort_order(
		set->pages.at, set->pages.count, sizeof(*set->pages.at));
	uint64_t count = 0;

	for (size_t i = 0; i < set->pages.count; i++) {
		struct id_page *const page = &set->pages.at[order[i]];

		page->next = i + 1 < set->pages.count ? &set->pages.at[order[i + 1]] : nullptr;
		for (size_t j = 0; j < ID_PAGE_WORDS; j++) {
			page->words[j].rank = (uint32_t)count;
			count += count_bits(page->words[j].bits);
		}
	}
	return count;
}

uint64_t
id_set_gap(const struct id_set *set, uint64_t id)
{
	const struct id_page *page =
		&set->pages.at[id_number(&set->numbers, id - id % ID_PAGE_SPAN) - 1];
	uint32_t wanted = ~(id_bit(id) | (id_bit(id) - 1));

	for (size_t i = id % ID_PAGE_SPAN / ID_WORD_SPAN; page != nullptr; page = page->next, i = 0)
		for (; i < ID_PAGE_WORDS; i++, wanted = UINT32_MAX)
			if ((page->words[i].bits & wanted) != 0)
				return page->start + i * ID_WORD_SPAN - id +
					(uint64_t)__builtin_ctzg(page->words[i].bits & wanted) *
					ID_ALIGNMENT;
	return UINT64_MAX;
}
