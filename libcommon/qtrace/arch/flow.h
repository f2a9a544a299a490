/* How blocks end, for each instruction set: the finders of struct qt_isa, and what they share. */
#pragma once

#include "qtrace/arch/target.h"

qt_ending_finder qt_aarch64_ending, qt_arm_ending, qt_thumb_ending, qt_x86_64_ending;

/* The first pattern that fits an instruction wins. A table ends with one that fits all. */
struct qt_pattern {
	uint32_t mask;
	uint32_t bits;
	enum qt_flow flow;
};

static inline enum qt_flow
qt_match(const struct qt_pattern *pattern, uint32_t instruction)
{
	while ((instruction & pattern->mask) != pattern->bits)
		pattern++;
	return pattern->flow;
}

/* A field of an instruction, by its lowest bit and its width. */
static inline uint32_t
qt_field(uint32_t instruction, unsigned lowest, unsigned width)
{
	return instruction >> lowest & (UINT32_MAX >> (32 - width));
}

static inline int64_t
qt_signed_field(uint32_t instruction, unsigned lowest, unsigned width)
{
	const int64_t sign = INT64_C(1) << (width - 1);

	return (qt_field(instruction, lowest, width) ^ sign) - sign;
}

/* Whether a block ends with one of some sequences of bytes. */
static inline bool
qt_code_ends(struct text code, const struct text *endings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (code.length >= endings[i].length &&
			text_equal(text_after(code, code.length - endings[i].length), endings[i]))
			return true;
	return false;
}
