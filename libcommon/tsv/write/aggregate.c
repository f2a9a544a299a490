/*
 * Entries are not looked up. They are appended to the sheet of their shared key, and a sheet's
 * equal entries are merged whenever it has doubled. That keeps memory access in order, which a hash
 * table's would not be.
 *
 * In a key each column is a 32-bit length and its text with a tab. The length is 0 for a column
 * that is in the other key or is a sum. An unknown weight is text, so it is never added to. A stack
 * can run to kilobytes, so its text is a NUL and its value, which is spelled when it is printed.
 */
#include "tsv/write/aggregate.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/table.h"
#include "tsv/digits.h"

constexpr int FIRST_MERGE = 1 << 13;
constexpr int SWEEP_ENTRIES = 1 << 13;
constexpr int SPARE_SHEETS = 16;

struct sheet {
	struct ledger_entry *entries;
	size_t count, capacity;
};

struct ledger {
	const struct row_format *format;
	bool is_weight[COLUMNS_LIMIT];
	struct buffer key;

	struct table item_keys; /* the values are for merge */
	struct table sheets;    /* by scope and shared key */
	uint32_t sheet;
	uint32_t *open_sheets; /* those with entries */
	size_t open_count, open_capacity;
	struct sheet spares[SPARE_SHEETS]; /* emptied ones, whose memory is still mapped */
	size_t spare_count;

	scope_test *is_over;
	const void *is_over_argument;
	size_t unswept_entries;
};

struct ledger *
ledger_open(const struct row_format *format)
{
	struct ledger *const ledger = allocate(1, sizeof(*ledger));

	ledger->format = format;
	for (size_t i = 0; i < format->layout->count; i++)
		ledger->is_weight[i] = column_is_weight(format->layout->columns[i]);
	table_init(&ledger->item_keys, sizeof(size_t));
	table_init(&ledger->sheets, sizeof(struct sheet));
	return ledger;
}

void
ledger_keep_scopes_apart(struct ledger *ledger, scope_test *is_over, const void *argument)
{
	ledger->is_over = is_over;
	ledger->is_over_argument = argument;
}

/* Add a column to the key; NULL for one that is not in it. */
static void
add_to_key(struct ledger *ledger, const struct value *value)
{
	struct buffer *const key = &ledger->key;
	const size_t text_at = key->length + sizeof(uint32_t);

	buffer_fill(key, 0, sizeof(uint32_t));
	if (value != nullptr && value->kind == VALUE_STACK) {
		buffer_add_byte(key, '\0');
		buffer_add(key, (struct text){ (const char *)value, sizeof(*value) });
	} else if (value != nullptr) {
		value_add(key, *value, ledger->format->address_digits);
	}
	store_le32(key->bytes + text_at - sizeof(uint32_t), (uint32_t)(key->length - text_at));
}

static ALWAYS_INLINE struct text
take_from_key(const char **key)
{
	const struct text column = { *key + sizeof(uint32_t), load_le32(*key) };

	*key = column.bytes + column.length;
	return column;
}

struct ledger_entry
ledger_spell(struct ledger *ledger, const struct batch *batch, size_t index)
{
	const struct layout *const layout = ledger->format->layout;
	struct ledger_entry entry = {};

	ledger->key.length = 0;
	for (size_t i = 0, weight = 0; i < layout->count; weight += ledger->is_weight[i++]) {
		const enum column column = layout->columns[i];
		const struct value value = batch_field(batch, index, column);
		const bool is_summed = value.kind == VALUE_NUMBER &&
			(ledger->is_weight[i] || column == COL_TIME);

		if (is_summed)
			*(ledger->is_weight[i] ? &entry.weights[weight] :
						 &entry.first) = value.number;
		add_to_key(ledger, is_summed || batch_shares(batch, column) ? nullptr : &value);
	}
	entry.item_key = table_intern(&ledger->item_keys, buffer_text(&ledger->key));
	return entry;
}

/* Each item key notes where its entry was kept. A note from an earlier merge fails the check. */
static void
merge(const struct ledger *ledger, struct sheet *sheet)
{
	struct ledger_entry *const entries = sheet->entries;
	size_t kept = 0;

	for (size_t i = 0; i < sheet->count; i++) {
		size_t *const place = table_value(&ledger->item_keys, entries[i].item_key);

		if (*place >= kept || entries[*place].item_key != entries[i].item_key) {
			*place = kept;
			entries[kept++] = entries[i];
			continue;
		}
		entries[*place].first = min_u64(entries[*place].first, entries[i].first);
		for (size_t j = 0; j < WEIGHTS_LIMIT; j++)
			entries[*place].weights[j] += entries[i].weights[j];
	}
	sheet->count = kept;
}

static void
open_sheet(struct ledger *ledger, struct sheet *sheet)
{
	ledger->open_sheets = grow(ledger->open_sheets, &ledger->open_capacity,
		ledger->open_count + 1, sizeof(uint32_t));
	ledger->open_sheets[ledger->open_count++] = ledger->sheet;
	if (ledger->spare_count > 0)
		*sheet = ledger->spares[--ledger->spare_count];
}

static void
close_sheet(struct ledger *ledger, struct sheet *sheet)
{
	sheet->count = 0;
	if (ledger->spare_count < SPARE_SHEETS)
		ledger->spares[ledger->spare_count++] = *sheet;
	else
		free(sheet->entries);
	*sheet = (struct sheet){};
}

void
ledger_add(struct ledger *ledger, const struct ledger_entry *entry)
{
	struct sheet *const sheet = table_value(&ledger->sheets, ledger->sheet);

	if (unlikely(sheet->count == sheet->capacity)) {
		if (sheet->count == 0)
			open_sheet(ledger, sheet);
		if (sheet->count >= FIRST_MERGE)
			merge(ledger, sheet);
		sheet->entries = grow(
			sheet->entries, &sheet->capacity, 2 * sheet->count + 1, sizeof(*entry));
	}
	sheet->entries[sheet->count++] = *entry;
	ledger->unswept_entries++;
}

/* Print the stack in a key at a place in the buffer. Returns where the row's rest has room. */
static char *
put_stack(struct buffer *buffer, const char *to, struct text column, size_t room)
{
	struct value stack;

	memcpy(&stack, column.bytes + 1, sizeof(stack));
	buffer_commit(buffer, to);
	value_add(buffer, stack, 0);
	return buffer_reserve(buffer, room);
}

static void
print_entry(const struct ledger *ledger, struct text sheet_key, const struct ledger_entry *entry)
{
	struct sink *const sink = ledger->format->sink;
	const size_t column_count = ledger->format->layout->count;
	const struct text item_key = table_key(&ledger->item_keys, entry->item_key);
	const char *item_columns = item_key.bytes;
	const char *shared_columns = sheet_key.bytes + sizeof(uint64_t);
	const size_t room = item_key.length + sheet_key.length + column_count * (DIGITS_LIMIT + 1);
	char *to = buffer_reserve(&sink->buffer, room);

	for (size_t i = 0, weight = 0; i < column_count; weight += ledger->is_weight[i++]) {
		const struct text of_item = take_from_key(&item_columns);
		const struct text shared = take_from_key(&shared_columns);
		const struct text column = of_item.length > 0 ? of_item : shared;

		if (column.length == 0) {
			to = put_decimal(
				to, ledger->is_weight[i] ? entry->weights[weight] : entry->first);
			*to++ = '\t';
		} else if (likely(column.bytes[0] != '\0')) {
			to = copy_short(to, column.bytes, column.length, 16);
		} else {
			to = put_stack(&sink->buffer, to, column, room);
		}
	}
	buffer_commit(&sink->buffer, to);
	value_end_row(&sink->buffer);
	sink_poll(sink);
}

/* A table cannot delete, so once most of its sheets are closed it is built again without them. */
static void
drop_closed_sheets(struct ledger *ledger)
{
	struct table old = ledger->sheets;

	if (old.count < 2 * ledger->open_count + SWEEP_ENTRIES)
		return;
	table_init(&ledger->sheets, sizeof(struct sheet));
	for (size_t i = 0; i < ledger->open_count; i++) {
		const uint32_t id = ledger->open_sheets[i];

		ledger->open_sheets[i] = table_intern(&ledger->sheets, table_key(&old, id));
		memcpy(table_value(&ledger->sheets, ledger->open_sheets[i]), table_value(&old, id),
			sizeof(struct sheet));
	}
	table_free(&old);
}

/* Print and empty the sheets whose scope is over, or all of them. */
static void
sweep(struct ledger *ledger, bool is_final)
{
	size_t still_open = 0;

	for (size_t i = 0; i < ledger->open_count; i++) {
		const uint32_t id = ledger->open_sheets[i];
		const struct text key = table_key(&ledger->sheets, id);
		struct sheet *const sheet = table_value(&ledger->sheets, id);

		if (!is_final && !ledger->is_over(ledger->is_over_argument, load_le64(key.bytes))) {
			ledger->open_sheets[still_open++] = id;
			continue;
		}
		merge(ledger, sheet);
		for (size_t j = 0; j < sheet->count; j++)
			print_entry(ledger, key, &sheet->entries[j]);
		close_sheet(ledger, sheet);
	}
	ledger->open_count = still_open;
	ledger->unswept_entries = 0;
	drop_closed_sheets(ledger);
}

void
ledger_turn_to(struct ledger *ledger, const struct batch *batch)
{
	const struct layout *const layout = ledger->format->layout;

	/* A sweep visits every open sheet, so there must be new entries to pay for it. */
	if (ledger->is_over != nullptr &&
		ledger->unswept_entries > SWEEP_ENTRIES + ledger->open_count / 2)
		sweep(ledger, false);
	ledger->key.length = 0;
	store_le64(buffer_reserve(&ledger->key, sizeof(uint64_t)),
		ledger->is_over != nullptr ? batch->scope : 0);
	ledger->key.length = sizeof(uint64_t);
	for (size_t i = 0; i < layout->count; i++) {
		const bool is_shared = batch_shares(batch, layout->columns[i]);
		const struct value value = batch_field(batch, 0, layout->columns[i]);

		add_to_key(ledger, is_shared ? &value : nullptr);
	}
	ledger->sheet = table_intern(&ledger->sheets, buffer_text(&ledger->key));
}

void
ledger_close(struct ledger *ledger)
{
	sweep(ledger, true);
	table_free(&ledger->item_keys);
	table_free(&ledger->sheets);
	buffer_free(&ledger->key);
	while (ledger->spare_count > 0)
		free(ledger->spares[--ledger->spare_count].entries);
	free(ledger->open_sheets);
	free(ledger);
}
