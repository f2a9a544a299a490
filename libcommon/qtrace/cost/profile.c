#include "qtrace/cost/profile.h"

#include "qtrace/cost/call_graph.h"
#include "qtrace/exec/blocks.h"
#include "qtrace/records.h"
#include "qtrace/stack/sites.h"

/* What a block has cost while it was in one function. */
struct block_cost {
	uint32_t context; /* as in sites.h; 0 until it has run */
	uint32_t function;
	uint64_t cycles;
};

struct flat_reader {
	struct qt_profile *profile;
	struct qt_locator *locator;
	struct block_cost *blocks; /* and one more, for those whose code is lost */
	size_t count;
};

static void
settle(struct flat_reader *reader, struct block_cost *block)
{
	qt_profile_cost(reader->profile, block->function)->self += block->cycles;
	block->cycles = 0;
}

static void
locate_block(struct flat_reader *reader, struct block_cost *block, const struct qt_span *span,
	size_t index)
{
	const struct qt_memory *const memory = qt_span_memory(span);
	const uint64_t address = qt_span_address(span, index);
	const struct qt_location location = qt_locate(reader->locator, memory, address);

	settle(reader, block);
	block->function = qt_function_at(&reader->profile->functions, &location);
	block->context = address >= qt_target(span->trace)->kernel_start ? QT_ANY_CONTEXT :
									   qt_context_of(memory);
}

static ALWAYS_INLINE void
add_span(struct flat_reader *reader, const struct qt_span *span, bool has_repeats)
{
	const uint32_t context = qt_context_of(qt_span_memory(span));
	const uint32_t *const numbers = span->blocks;
	const uint64_t *const times = span->times;
	struct block_cost *const blocks = reader->blocks;

	for (size_t i = 0, count = span->count, known = reader->count; i < count; i++) {
		struct block_cost *const block = &blocks[min_u64(numbers[i], known)];

		if (unlikely(!qt_context_holds(block->context, context)))
			locate_block(reader, block, span, i);
		block->cycles += has_repeats ? span->repeats[i] * qt_span_insns(span, i) :
					       times[i + 1] - times[i];
	}
}

static bool
read_flat(struct qt_profile *profile, struct qt_trace *trace, struct qt_locator *locator,
	const struct selection *selection)
{
	struct qt_blocks *const blocks = qt_blocks_open(
		trace, QT_NEED_THREADS | QT_NEED_CODE | QT_NEED_SUMS_ONLY, selection);

	if (blocks == nullptr)
		return false;

	struct flat_reader reader = { profile, locator,
		allocate(qt_code_count(trace) + 1, sizeof(struct block_cost)),
		qt_code_count(trace) };

	for (const struct qt_span *span; (span = qt_blocks_next(blocks)) != nullptr;) {
		if (span->repeats != nullptr)
			add_span(&reader, span, true);
		else if (!span->lacks_cycles)
			add_span(&reader, span, false);
	}
	for (size_t i = 0; i <= reader.count; i++)
		settle(&reader, &reader.blocks[i]);
	free(reader.blocks);
	qt_blocks_close(blocks);
	return true;
}

bool
qt_profile_read(struct qt_profile *profile, struct qt_trace *trace, struct qt_locator *locator,
	unsigned needs, const struct selection *selection)
{
	*profile = (struct qt_profile){ .has_calls = needs != 0 &&
			qt_has_stream(trace, QT_STREAM_BB) };
	qt_function_table_init(&profile->functions);
	if (profile->has_calls ? !qt_call_graph_read(profile, trace, locator,
					 needs & QT_PROFILE_CALL_SITES, selection) :
				 !read_flat(profile, trace, locator, selection)) {
		qt_profile_free(profile);
		return false;
	}
	for (uint32_t i = 0; i < profile->functions.entries.count; i++) {
		uint64_t *const unresolved = profile->functions.entries.at[i].location.unresolved;
		const uint64_t self = qt_profile_cost(profile, i)->self;

		profile->cycles += self;
		if (unresolved != nullptr)
			*unresolved += self;
	}
	return true;
}

void
qt_profile_free(struct qt_profile *profile)
{
	qt_function_table_free(&profile->functions);
	free(profile->costs);
	free(profile->edges.at);
}
