/*
 * Entries are not looked up. They are appended to the partition of their shared key, and a
 * partition's equal entries are merged whenever it has doubled. That keeps memory access in order,
 * which a hash table's would not be.
 *
 * In a key each column is a 32-bit length and its text with a tab. The length is 0 for a column
 * that is in the other key or is a sum. An unknown weight is text, so it is never added to. A stack
 * can run to kilobytes, so its text is a NUL and its value, which is formatted when it is printed.
 */
#include "tsv/write/aggregate.h"

#include <stdlib.h>

#include "base/digits.h"
#include "base/memory.h"
#include "base/table.h"
#include "base/vec.h"

constexpr int FIRST_MERGE = 1 << 13;
constexpr int SWEEP_ENTRIES = 1 << 13;
constexpr int SPARE_PARTITIONS = 16;

struct partition {
	struct aggregate_entry *entries;
	size_t count, capacity;
};

struct aggregate {
	const struct row_format *format;
	bool is_weight[COLUMNS_LIMIT];
	struct buffer key;

	struct table item_keys;  /* the values are for merge */
	struct table partitions; /* by scope and shared key */
	uint32_t partition;
	VEC(uint32_t) open_partitions;             /* those with entries */
	struct partition spares[SPARE_PARTITIONS]; /* emptied ones, whose memory is still mapped */
	size_t spare_count;

	scope_test *is_over;
	const void *is_over_argument;
	size_t unswept_entries;
};

struct aggregate *
aggregate_open(const struct row_format *format)
{
	struct aggregate *const aggregate = allocate(1, sizeof(*aggregate));

	aggregate->format = format;
	for (size_t i = 0; i < format->layout->count; i++)
		aggregate->is_weight[i] = column_is_weight(format->layout->columns[i].column);
	table_init(&aggregate->item_keys, sizeof(size_t));
	table_init(&aggregate->partitions, sizeof(struct partition));
	return aggregate;
}

void
aggregate_keep_scopes_apart(struct aggregate *aggregate, scope_test *is_over, const void *argument)
{
	aggregate->is_over = is_over;
	aggregate->is_over_argument = argument;
}

/* Add a column to the key; NULL for one that is not in it. */
static void
add_to_key(struct aggregate *aggregate, const struct value *value)
{
	struct buffer *const key = &aggregate->key;
	const size_t text_at = key->length + sizeof(uint32_t);

	buffer_fill(key, 0, sizeof(uint32_t));
	if (value != nullptr && value->kind == VALUE_STACK) {
		buffer_add_byte(key, '\0');
		buffer_add(key, (struct text){ (const char *)value, sizeof(*value) });
	} else if (value != nullptr) {
		value_add(key, *value, aggregate->format->address_digits);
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

struct aggregate_entry
aggregate_entry_of(struct aggregate *aggregate, const struct batch *batch, size_t index)
{
	const struct layout *const layout = aggregate->format->layout;
	struct aggregate_entry entry = {};

	aggregate->key.length = 0;
	for (size_t i = 0, weight = 0; i < layout->count; weight += aggregate->is_weight[i++]) {
		const struct column_def *const def = &layout->columns[i];
		const struct value value = column_value(def, batch->record, index);
		const bool is_summed = value.kind == VALUE_NUMBER &&
			(aggregate->is_weight[i] || def->column == COL_TIME);

		if (is_summed)
			*(aggregate->is_weight[i] ? &entry.weights[weight] :
						    &entry.first) = value.number;
		add_to_key(aggregate, is_summed || def->varies == PER_SCOPE ? nullptr : &value);
	}
	entry.item_key = table_intern(&aggregate->item_keys, buffer_text(&aggregate->key));
	return entry;
}

/* Each item key notes where its entry was kept. A note from an earlier merge fails the check. */
static void
merge(const struct aggregate *aggregate, struct partition *partition)
{
	struct aggregate_entry *const entries = partition->entries;
	size_t kept = 0;

	for (size_t i = 0; i < partition->count; i++) {
		size_t *const place = table_value(&aggregate->item_keys, entries[i].item_key);

		if (*place >= kept || entries[*place].item_key != entries[i].item_key) {
			*place = kept;
			entries[kept++] = entries[i];
			continue;
		}
		entries[*place].first = min_u64(entries[*place].first, entries[i].first);
		for (size_t j = 0; j < WEIGHTS_LIMIT; j++)
			entries[*place].weights[j] += entries[i].weights[j];
	}
	partition->count = kept;
}

static void
open_partition(struct aggregate *aggregate, struct partition *partition)
{
	vec_push(&aggregate->open_partitions, aggregate->partition);
	if (aggregate->spare_count > 0)
		*partition = aggregate->spares[--aggregate->spare_count];
}

static void
close_partition(struct aggregate *aggregate, struct partition *partition)
{
	partition->count = 0;
	if (aggregate->spare_count < SPARE_PARTITIONS)
		aggregate->spares[aggregate->spare_count++] = *partition;
	else
		free(partition->entries);
	*partition = (struct partition){};
}

void
aggregate_add(struct aggregate *aggregate, const struct aggregate_entry *entry)
{
	struct partition *const partition = table_value(
		&aggregate->partitions, aggregate->partition);

	if (unlikely(partition->count == partition->capacity)) {
		if (partition->count == 0)
			open_partition(aggregate, partition);
		if (partition->count >= FIRST_MERGE)
			merge(aggregate, partition);
		partition->entries = grow(partition->entries, &partition->capacity,
			2 * partition->count + 1, sizeof(*entry));
	}
	partition->entries[partition->count++] = *entry;
	aggregate->unswept_entries++;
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
print_entry(const struct aggregate *aggregate, struct text partition_key,
	const struct aggregate_entry *entry)
{
	struct sink *const sink = aggregate->format->sink;
	const size_t column_count = aggregate->format->layout->count;
	const struct text item_key = table_key(&aggregate->item_keys, entry->item_key);
	const char *item_columns = item_key.bytes;
	const char *shared_columns = partition_key.bytes + sizeof(uint64_t);
	const size_t room = item_key.length + partition_key.length +
		column_count * (DIGITS_LIMIT + 1);
	char *to = buffer_reserve(&sink->buffer, room);

	for (size_t i = 0, weight = 0; i < column_count; weight += aggregate->is_weight[i++]) {
		const struct text of_item = take_from_key(&item_columns);
		const struct text shared = take_from_key(&shared_columns);
		const struct text column = of_item.length > 0 ? of_item : shared;

		if (column.length == 0) {
			to = put_decimal(to,
				aggregate->is_weight[i] ? entry->weights[weight] : entry->first);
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

/*
 * A table cannot delete, so once most of its partitions are closed it is built again without them.
 */
static void
drop_closed_partitions(struct aggregate *aggregate)
{
	struct table old = aggregate->partitions;

	if (old.count < 2 * aggregate->open_partitions.count + SWEEP_ENTRIES)
		return;
	table_init(&aggregate->partitions, sizeof(struct partition));
	for (size_t i = 0; i < aggregate->open_partitions.count; i++) {
		const uint32_t id = aggregate->open_partitions.at[i];

		aggregate->open_partitions.at[i] = table_intern(
			&aggregate->partitions, table_key(&old, id));
		memcpy(table_value(&aggregate->partitions, aggregate->open_partitions.at[i]),
			table_value(&old, id), sizeof(struct partition));
	}
	table_free(&old);
}

/* Print and empty the partitions whose scope is over, or all of them. */
static void
sweep(struct aggregate *aggregate, bool is_final)
{
	size_t still_open = 0;

	for (size_t i = 0; i < aggregate->open_partitions.count; i++) {
		const uint32_t id = aggregate->open_partitions.at[i];
		const struct text key = table_key(&aggregate->partitions, id);
		struct partition *const partition = table_value(&aggregate->partitions, id);

		if (!is_final &&
			!aggregate->is_over(aggregate->is_over_argument, load_le64(key.bytes))) {
			aggregate->open_partitions.at[still_open++] = id;
			continue;
		}
		merge(aggregate, partition);
		for (size_t j = 0; j < partition->count; j++)
			print_entry(aggregate, key, &partition->entries[j]);
		close_partition(aggregate, partition);
	}
	aggregate->open_partitions.count = still_open;
	aggregate->unswept_entries = 0;
	drop_closed_partitions(aggregate);
}

void
aggregate_switch_to(struct aggregate *aggregate, const struct batch *batch)
{
	const struct layout *const layout = aggregate->format->layout;

	/* A sweep visits every open partition, so there must be new entries to pay for it. */
	if (aggregate->is_over != nullptr &&
		aggregate->unswept_entries > SWEEP_ENTRIES + aggregate->open_partitions.count / 2)
		sweep(aggregate, false);
	aggregate->key.length = 0;
	store_le64(buffer_reserve(&aggregate->key, sizeof(uint64_t)),
		aggregate->is_over != nullptr ? batch->scope : 0);
	aggregate->key.length = sizeof(uint64_t);
	for (size_t i = 0; i < layout->count; i++) {
		const bool is_shared = layout->columns[i].varies == PER_SCOPE;
		const struct value value = is_shared ?
			column_value(&layout->columns[i], batch->record, 0) :
			value_none();

		add_to_key(aggregate, is_shared ? &value : nullptr);
	}
	aggregate->partition = table_intern(&aggregate->partitions, buffer_text(&aggregate->key));
}

void
aggregate_close(struct aggregate *aggregate)
{
	sweep(aggregate, true);
	table_free(&aggregate->item_keys);
	table_free(&aggregate->partitions);
	buffer_free(&aggregate->key);
	while (aggregate->spare_count > 0)
		free(aggregate->spares[--aggregate->spare_count].entries);
	free(aggregate->open_partitions.at);
	free(aggregate);
}
