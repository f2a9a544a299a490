/* Give each distinct block one number, however many processes translate it, and write its code. */
#pragma once

#include "base/vec.h"
#include "qtrace/qtz/writer.h"
#include "record/shared.h"

struct rec_block {
	uint32_t number;
	uint32_t insns; /* 0 for a translation that is not known */
	uint64_t runs;  /* for the caller */
};

struct rec_code {
	struct qt_code code; /* whose first is the id of its key */
	uint32_t key_insns;  /* more than its own if it is only the start of a block */
};

struct rec_numbering {
	struct rec_block *by_translation;
	size_t count, capacity;
	VEC(struct rec_code) by_number;

	struct qtz_writer *writer;
	struct table numbers; /* by address, machine, lengths and bytes */
	struct buffer key;
	uint64_t byte_count;
	struct rec_arm_modes *arm_modes;
};

void rec_numbering_init(struct rec_numbering *, struct qtz_writer *);
void rec_numbering_free(struct rec_numbering *);

/* Returns false if the translation is malformed, or is past what an archive can hold. */
[[nodiscard]] bool rec_numbering_add(struct rec_numbering *, const struct rec_translation *);

/* The number of a block that is the first instructions of another, at least one and not all. */
uint32_t rec_numbering_shorten(struct rec_numbering *, uint32_t number, uint32_t insns);

/* An instruction of a block. The bytes last until a block is added. */
struct qt_word rec_numbering_word(const struct rec_numbering *, uint32_t number, uint32_t index);
