/* Give each distinct block one number, however many processes translate it, and write its code. */
#pragma once

#include "qtrace/qtz/writer.h"
#include "record/shared.h"

struct rec_block {
	uint32_t number;
	uint32_t insns; /* 0 for a translation that is not known */
};

struct rec_numbering {
	struct rec_block *by_translation;
	size_t count, capacity;

	uint32_t elf_machine;
	struct qtz_writer *writer;
	struct table numbers; /* by address, lengths and bytes */
	struct buffer key;
	uint64_t byte_count;
	struct rec_arm_modes *arm_modes;
};

void rec_numbering_init(struct rec_numbering *, uint32_t elf_machine, struct qtz_writer *);
void rec_numbering_free(struct rec_numbering *);

/* Returns false if the translation is malformed, or is past what an archive can hold. */
[[nodiscard]] bool rec_numbering_add(struct rec_numbering *, const struct rec_translation *);
