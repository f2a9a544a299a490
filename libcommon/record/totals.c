#include "record/totals.h"

/* Which takes 40 MB. */
constexpr size_t COUNTS_ENOUGH = 1 << 19;

void
rec_totals_init(struct rec_totals *totals, struct qtz_writer *writer)
{
	totals->writer = writer;
	table_init(&totals->counts, sizeof(struct qt_count));
}

void
rec_totals_free(struct rec_totals *totals)
{
	table_free(&totals->counts);
}

void
rec_totals_add(struct rec_totals *totals, uint32_t scope, struct qt_count count)
{
	const uint64_t key = (uint64_t)scope << 32 | count.block;
	struct qt_count *const total = table_get(&totals->counts, table_number_key(&key));

	if (total->count == 0)
		*total = count;
	else
		total->count += count.count;
	if (totals->counts.count == COUNTS_ENOUGH)
		rec_totals_write(totals);
}

void
rec_totals_write(struct rec_totals *totals)
{
	for (uint32_t id = 0; (id = table_next(&totals->counts, id)) != 0;)
		qtz_write_count(totals->writer, table_value(&totals->counts, id));
	rec_totals_free(totals);
	rec_totals_init(totals, totals->writer);
}
