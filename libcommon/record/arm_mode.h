/*
 * Whether a block is ARM or Thumb code, which QEMU does not tell its plugins.
 *
 * In Thumb code, QEMU 7.2 looks ahead at the last halfword of a page, and counts it as part of the
 * instruction before. So a 16-bit instruction there seems to have 32 bits.
 */
#pragma once

#include "qtrace/qtz/records.h"
#include "record/shared.h"

constexpr int REC_ARM_WORD = 4;

enum rec_arm_look { REC_LOOKS_ARM, REC_LOOKS_THUMB, REC_LOOKS_EITHER };

static inline bool
rec_starts_thumb_pair(const uint8_t *halfword)
{
	return halfword[1] >= 0xe8;
}

/* What a block's shape tells. None of its instructions is longer than a word. */
static inline enum rec_arm_look
rec_arm_look(uint64_t address, size_t insns, const uint8_t *bytes, size_t byte_count)
{
	if (address % REC_ARM_WORD != 0 || byte_count != REC_ARM_WORD * insns)
		return REC_LOOKS_THUMB;
	for (size_t i = 0; i < byte_count; i += REC_ARM_WORD)
		if (!rec_starts_thumb_pair(bytes + i) &&
			(address + i + REC_ARM_WORD) % REC_PAGE != 0)
			return REC_LOOKS_ARM;
	return REC_LOOKS_EITHER;
}

struct rec_arm_modes *rec_arm_modes_open(void);
void rec_arm_modes_close(struct rec_arm_modes *);

/*
 * Set a block's mode, and correct its last length; the lengths last until the next call. The text
 * is QEMU's disassembly of the last instruction, if the block looks like either and QEMU has one.
 */
void rec_arm_decide(struct rec_arm_modes *, struct qtz_block *, struct text);
