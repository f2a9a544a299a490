#include "record/numbering.h"

#include <elf.h>
#include <stdlib.h>

#include "base/memory.h"
#include "record/arm_mode.h"

/* Threads translate at once, so the numbers can come out of order by about this much. */
constexpr size_t DISORDER_LIMIT = REC_CHANNELS * (REC_CODE_BYTES / sizeof(struct rec_translation));

void
rec_numbering_init(struct rec_numbering *numbering, uint32_t elf_machine, struct qtz_writer *writer)
{
	*numbering = (struct rec_numbering){ .elf_machine = elf_machine, .writer = writer };
	table_init(&numbering->numbers, sizeof(uint32_t));
	if (elf_machine == EM_ARM)
		numbering->arm_modes = rec_arm_modes_open();
	qtz_write_code(
		writer, &(struct qtz_block){ .code.isa = &qt_isa_arm, .bytes = text_of("") });
}

void
rec_numbering_free(struct rec_numbering *numbering)
{
	rec_arm_modes_close(numbering->arm_modes);
	table_free(&numbering->numbers);
	buffer_free(&numbering->key);
	free(numbering->by_translation);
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

static void
write_code(const struct rec_numbering *numbering, const struct rec_translation *translation,
	const uint8_t *lengths)
{
	const char *const bytes = (const char *)lengths + translation->insns;
	struct qtz_block block = {
		.code = { .address = translation->address, .insns = translation->insns },
		.bytes = { bytes, translation->byte_count },
		.lengths = lengths,
	};

	if (numbering->elf_machine == EM_ARM)
		rec_arm_decide(numbering->arm_modes, &block,
			(struct text){ bytes + translation->byte_count, translation->text_length });
	else
		block.code.isa = numbering->elf_machine == EM_AARCH64 ? &qt_isa_aarch64 :
									&qt_isa_x86_64;
	if (block.bytes.length == (size_t)block.code.insns * block.code.isa->word_size)
		block.lengths = nullptr;
	qtz_write_code(numbering->writer, &block);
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
		(struct text){ (const char *)lengths, translation->size - sizeof(*translation) });

	uint32_t *const number = table_get(&numbering->numbers, buffer_text(key));

	if (*number == 0) {
		if ((numbering->byte_count += translation->byte_count) > QT_CODE_LIMIT)
			return false;
		*number = (uint32_t)numbering->numbers.count;
		write_code(numbering, translation, lengths);
	}
	numbering->by_translation = grow(numbering->by_translation, &numbering->capacity,
		(size_t)translation->number + 1, sizeof(struct rec_block));
	while (numbering->count <= translation->number)
		numbering->by_translation[numbering->count++] = (struct rec_block){};
	numbering->by_translation[translation->number] = (struct rec_block){ *number,
		translation->insns };
	return true;
}
