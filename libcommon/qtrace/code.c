/* The code of a trace's blocks, in memory. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/storage.h"

bool
qt_code_add(
	struct qt_code_table *table, struct qt_code code, struct text bytes, const uint8_t *lengths)
{
	if (bytes.length > QT_CODE_LIMIT - table->bytes.length)
		return false;
	code.first = (uint32_t)table->word_count;
	table->word_count += code.insns;
	vec_push(&table->blocks, code);
	table->offsets = grow(
		table->offsets, &table->offset_capacity, table->word_count + 1, sizeof(uint32_t));

	uint32_t *const offsets = table->offsets + code.first;

	offsets[0] = (uint32_t)table->bytes.length;
	for (size_t i = 0; i < code.insns; i++)
		offsets[i + 1] = offsets[i] +
			(lengths != nullptr ? lengths[i] : code.isa->word_size);
	(void)buffer_reserve(&table->bytes, 0);
	buffer_add(&table->bytes, bytes);
	return true;
}

void
qt_code_free(struct qt_code_table *table)
{
	free(table->name);
	free(table->blocks.at);
	free(table->offsets);
	buffer_free(&table->bytes);
}

bool
qt_code_load(struct qt_trace *trace)
{
	return trace->code.name != nullptr || trace->storage->load_code(trace);
}

size_t
qt_code_count(const struct qt_trace *trace)
{
	return trace->code.blocks.count;
}

const struct qt_code *
qt_code(struct qt_trace *trace, uint64_t block)
{
	struct qt_code_table *const table = &trace->code;

	if (likely(block < table->blocks.count))
		return &table->blocks.at[block];
	if (!trace->read_states[QT_STREAM_STATIC].is_damaged)
		report_add(trace->report, STATUS_DAMAGED,
			"%s: byte %" PRIu64 ": file ends too early, or is from another run; "
			"the code is unknown from block %zu on",
			table->name, trace->header.static_size, table->blocks.count);
	trace->read_states[QT_STREAM_STATIC].is_damaged = true;
	return nullptr;
}

struct text
qt_code_bytes(const struct qt_trace *trace, const struct qt_code *code)
{
	const uint32_t *const offsets = trace->code.offsets + code->first;

	return (struct text){ trace->code.bytes.bytes + offsets[0],
		offsets[code->insns] - offsets[0] };
}

struct qt_word
qt_code_word(const struct qt_trace *trace, const struct qt_code *code, size_t index)
{
	const uint32_t *const offsets = trace->code.offsets + code->first;

	return (struct qt_word){
		.address = code->address + (offsets[index] - offsets[0]),
		.bytes = { trace->code.bytes.bytes + offsets[index],
			offsets[index + 1] - offsets[index] },
	};
}

uint64_t
qt_block_of_word(const struct qt_trace *trace, uint32_t word)
{
	size_t block = 0;

	for (size_t count = trace->code.blocks.count; count > 1; count -= count / 2)
		block += trace->code.blocks.at[block + count / 2].first <= word ? count / 2 : 0;
	return block;
}
