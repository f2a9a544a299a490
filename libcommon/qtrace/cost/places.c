#include "qtrace/cost/places.h"

#include "qtrace/exec/insns.h"
#include "qtrace/stack/sites.h"

constexpr uint32_t UNWANTED = UINT32_MAX;

struct known_word {
	uint32_t context; /* as in sites.h; 0 until it has run */
	uint32_t place;
};

struct place_reader {
	qt_place_list *places;
	struct qt_function_table *functions;
	struct qt_locator *locator;
	qt_place_test *is_wanted;
	void *argument;

	struct table indexes; /* of the places, by function and address */
	struct known_word *words;
	size_t word_capacity;

	/* The instructions of a block come one after another, and mostly share a function. */
	const struct qt_code *code;
	struct sym_location last;
	uint32_t last_function;
};

static uint32_t
place_at(struct place_reader *reader, const struct qt_location *location)
{
	const struct sym_location *const in_file = &location->in_file;

	if (in_file->table == nullptr || in_file->table != reader->last.table ||
		in_file->symbol != reader->last.symbol)
		reader->last_function = qt_function_at(reader->functions, location);
	reader->last = *in_file;

	const uint64_t key[] = { reader->last_function, in_file->link_address };
	uint32_t *const index = table_get(
		&reader->indexes, (struct text){ (const char *)key, sizeof(key) });

	if (reader->indexes.count > reader->places->count) {
		*index = (uint32_t)reader->places->count;
		vec_push(reader->places,
			(struct qt_place){ .link_address = in_file->link_address,
				.function = reader->last_function,
				.line = in_file->line });
	}
	return *index;
}

static uint64_t
address_of(struct place_reader *reader, struct qt_trace *trace, uint32_t word)
{
	if (word == QT_WORD_UNKNOWN)
		return NUMBER_UNKNOWN;
	if (reader->code == nullptr || word - reader->code->first >= reader->code->insns)
		reader->code = qt_code(trace, qt_block_of_word(trace, word));
	return qt_code_word(trace, reader->code, word - reader->code->first).address;
}

static uint32_t
learn_word(struct place_reader *reader, const struct qt_span *span, uint32_t word)
{
	const struct qt_memory *const memory = qt_span_memory(span);
	const uint64_t address = address_of(reader, span->trace, word);
	uint32_t place = UNWANTED;

	if (reader->is_wanted == nullptr || reader->is_wanted(reader->argument, memory, address)) {
		const struct qt_location location = qt_locate(reader->locator, memory, address);

		place = place_at(reader, &location);
	}
	if (word == QT_WORD_UNKNOWN)
		return place;
	if (word >= reader->word_capacity)
		reader->words = grow_zeroed(reader->words, &reader->word_capacity, (size_t)word + 1,
			sizeof(*reader->words));
	reader->words[word] = (struct known_word){ address >= qt_target(span->trace)->kernel_start ?
			QT_ANY_CONTEXT :
			qt_context_of(memory),
		place };
	return place;
}

static void
add_insns(struct place_reader *reader, const struct qt_span *span, const struct qt_insn_span *insns)
{
	const uint32_t context = qt_context_of(qt_span_memory(span));

	for (size_t i = 0; i < insns->count; i++) {
		const uint32_t word = insns->words[i];
		const uint64_t repeats = insns->repeats != nullptr ? insns->repeats[i] : 1;
		const uint32_t index = likely(word < reader->word_capacity &&
					       qt_context_holds(
						       reader->words[word].context, context)) ?
			reader->words[word].place :
			learn_word(reader, span, word);

		if (index == UNWANTED)
			continue;
		reader->places->at[index].count += repeats;
		if (!insns->lacks_cycles)
			reader->places->at[index].cycles += repeats * insns->cycles[i];
	}
}

bool
qt_places_read(qt_place_list *places, struct qt_function_table *functions, struct qt_trace *trace,
	struct qt_locator *locator, const struct selection *selection, qt_place_test *is_wanted,
	void *argument)
{
	constexpr unsigned needs = QT_NEED_THREADS | QT_NEED_WORDS | QT_NEED_SUMS_ONLY;
	struct place_reader reader = { .places = places,
		.functions = functions,
		.locator = locator,
		.is_wanted = is_wanted,
		.argument = argument };
	struct qt_blocks *const blocks = qt_blocks_open(trace, needs, selection);
	struct qt_insns *const insns = blocks != nullptr ?
		qt_insns_open_with(trace, needs, selection) :
		nullptr;

	*places = (qt_place_list){};
	if (insns == nullptr) {
		qt_blocks_close(blocks);
		return false;
	}
	table_init(&reader.indexes, sizeof(uint32_t));
	for (const struct qt_span *span; (span = qt_blocks_next(blocks)) != nullptr;) {
		qt_insns_enter(insns, span);
		for (const struct qt_insn_span *next; (next = qt_insns_next(insns)) != nullptr;)
			add_insns(&reader, span, next);
	}
	qt_insns_finish(insns, blocks);
	qt_insns_close(insns);
	qt_blocks_close(blocks);
	table_free(&reader.indexes);
	free(reader.words);
	return true;
}
