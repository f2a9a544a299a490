#include "record/numbering.h"

#include <elf.h>
#include <stdlib.h>

#include "base/memory.h"
#include "record/arm_mode.h"

/* Threads translate at once, so the numbers can come out of order by about this much. */
constexpr size_t DISORDER_LIMIT = 1 << 24;
/* A key has the address and the machine before the lengths. */
constexpr size_t KEY_LENGTHS_AT = sizeof(uint64_t) + sizeof(uint16_t);

static uint32_t
add_code(struct rec_numbering *numbering, const struct qtz_block *block, uint32_t key,
	uint32_t key_insns)
{
	struct qtz_block stored = *block;

	if (block->bytes.length == (size_t)block->code.insns * block->code.isa->word_size)
		stored.lengths = nullptr;
	qtz_write_code(numbering->writer, &stored);
	numbering->byte_count += block->bytes.length;
	vec_push(&numbering->by_number, (struct rec_code){ block->code, key_insns })->code.first =
		key;
	return (uint32_t)numbering->by_number.count - 1;
}

void
rec_numbering_init(struct rec_numbering *numbering, struct qtz_writer *writer)
{
	*numbering = (struct rec_numbering){ .writer = writer };
	table_init(&numbering->numbers, sizeof(uint32_t));
	(void)add_code(numbering,
		&(struct qtz_block){ .code.isa = &qt_isa_arm, .bytes = text_of("") }, 0, 0);
}

void
rec_numbering_free(struct rec_numbering *numbering)
{
	rec_arm_modes_close(numbering->arm_modes);
	table_free(&numbering->numbers);
	buffer_free(&numbering->key);
	free(numbering->by_translation);
	free(numbering->by_number.at);
}

static bool
is_well_formed(const struct rec_translation *translation, const uint8_t *lengths)
{
	size_t byte_count = 0;

	if (translation->insns == 0 || translation->insns > REC_INSNS_LIMIT ||
		translation->size !=
			sizeof(*translation) + translation->insns + translation->byte_count +
				translation->text_length)
		return false;
	for (size_t i = 0; i < translation->insns; i++) {
		if (lengths[i] == 0)
			return false;
		byte_count += lengths[i];
	}
	return byte_count == translation->byte_count;
}

static uint32_t
add_translation(
	struct rec_numbering *numbering, const struct rec_translation *translation, uint32_t key)
{
	const uint8_t *const lengths = (const uint8_t *)(translation + 1);
	const char *const bytes = (const char *)lengths + translation->insns;
	struct qtz_block block = {
		.code = { .address = translation->address,
			.insns = translation->insns,
			.isa = translation->machine == EM_AARCH64 ? &qt_isa_aarch64 :
								    &qt_isa_x86_64 },
		.bytes = { bytes, translation->byte_count },
		.lengths = lengths,
	};

	if (translation->machine == EM_ARM && numbering->arm_modes == nullptr)
		numbering->arm_modes = rec_arm_modes_open();
	if (translation->machine == EM_ARM)
		rec_arm_decide(numbering->arm_modes, &block,
			(struct text){ bytes + translation->byte_count, translation->text_length });
	return add_code(numbering, &block, key, translation->insns);
}

bool
rec_numbering_add(struct rec_numbering *numbering, const struct rec_translation *translation)
{
	const uint8_t *const lengths = (const uint8_t *)(translation + 1);
	struct buffer *const key = &numbering->key;

	if (!is_well_formed(translation, lengths) ||
		translation->number > numbering->count + DISORDER_LIMIT)
		return false;
	key->length = 0;
	buffer_add(key, table_number_key(&translation->address));
	buffer_add(key,
		(struct text){ (const char *)&translation->machine, sizeof(translation->machine) });
	buffer_add(key,
		(struct text){ (const char *)lengths, translation->size - sizeof(*translation) });

	const uint32_t id = table_intern(&numbering->numbers, buffer_text(key));
	uint32_t *const number = table_value(&numbering->numbers, id);

	if (*number == 0) {
		if (numbering->byte_count + translation->byte_count > QT_CODE_LIMIT)
			return false;
		*number = add_translation(numbering, translation, id);
	}
	numbering->by_translation = grow(numbering->by_translation, &numbering->capacity,
		(size_t)translation->number + 1, sizeof(struct rec_block));
	while (numbering->count <= translation->number)
		numbering->by_translation[numbering->count++] = (struct rec_block){};
	if (numbering->by_translation[translation->number].insns != 0)
		return false;
	numbering->by_translation[translation->number] = (struct rec_block){ *number,
		translation->insns, 0 };
	return true;
}

static const uint8_t *
lengths_of(const struct rec_numbering *numbering, const struct rec_code *code)
{
	return (const uint8_t *)table_key(&numbering->numbers, code->code.first).bytes +
		KEY_LENGTHS_AT;
}

struct qt_word
rec_numbering_word(const struct rec_numbering *numbering, uint32_t number, uint32_t index)
{
	const struct rec_code *const code = &numbering->by_number.at[number];
	const uint8_t *const lengths = lengths_of(numbering, code);
	size_t offset = 0;

	for (size_t i = 0; i < index; i++)
		offset += lengths[i];
	return (struct qt_word){ code->code.address + offset,
		{ (const char *)lengths + code->key_insns + offset, lengths[index] } };
}

/* Its key is shorter than that of any translation. */
uint32_t
rec_numbering_shorten(struct rec_numbering *numbering, uint32_t number, uint32_t insns)
{
	const uint64_t key = (uint64_t)number << 32 | insns;
	uint32_t *const found = table_get(&numbering->numbers, table_number_key(&key));
	const struct rec_code whole = numbering->by_number.at[number];

	if (*found != 0)
		return *found;

	struct qtz_block block = { whole.code, rec_numbering_word(numbering, number, 0).bytes,
		lengths_of(numbering, &whole) };

	block.code.insns = insns;
	block.bytes.length = (size_t)(rec_numbering_word(numbering, number, insns).address -
		whole.code.address);
	return *found = add_code(numbering, &block, whole.code.first, whole.key_insns);
}
