#include "record/arm_mode.h"

#include <capstone.h>
#include <stdlib.h>

#include "base/memory.h"

enum { WORD = 4, THUMB_PAIR_FROM = 0xe8, ALWAYS = 0xe };

struct rec_arm_modes {
	csh arm, thumb;
	struct buffer text;
};

struct rec_arm_modes *
rec_arm_modes_open(void)
{
	struct rec_arm_modes *const modes = allocate(1, sizeof(*modes));

	if (cs_open(CS_ARCH_ARM, CS_MODE_ARM, &modes->arm) != CS_ERR_OK ||
		cs_open(CS_ARCH_ARM, CS_MODE_THUMB, &modes->thumb) != CS_ERR_OK)
		out_of_memory();
	return modes;
}

void
rec_arm_modes_close(struct rec_arm_modes *modes)
{
	if (modes == NULL)
		return;
	(void)cs_close(&modes->arm);
	(void)cs_close(&modes->thumb);
	buffer_free(&modes->text);
	free(modes);
}

/* How much of QEMU's text, which is Capstone's too, the last instruction's begins with. */
static size_t
agreement(struct rec_arm_modes *modes, csh handle, const struct qtz_block *block, struct text text)
{
	const size_t offset = block->bytes.length - WORD;
	struct buffer *const own = &modes->text;
	cs_insn *insn;
	size_t length = 0;

	if (cs_disasm(handle, (const uint8_t *)block->bytes.bytes + offset, WORD,
		    block->code.address + offset, 1, &insn) == 0)
		return 0;
	own->length = 0;
	buffer_printf(own, "%s %s", insn->mnemonic, insn->op_str);
	cs_free(insn, 1);
	while (length < min_u64(own->length, text.length) &&
		own->bytes[length] == text.bytes[length])
		length++;
	return length;
}

const struct qt_isa *
rec_arm_mode(struct rec_arm_modes *modes, const struct qtz_block *block, struct text text)
{
	const uint8_t *const bytes = (const uint8_t *)block->bytes.bytes;

	if (block->code.address % WORD != 0 ||
		block->bytes.length != WORD * (size_t)block->code.insns)
		return &qt_isa_thumb;
	for (size_t i = 0; i < block->bytes.length; i += WORD)
		if (bytes[i + 1] < THUMB_PAIR_FROM)
			return &qt_isa_arm;

	const size_t as_arm = agreement(modes, modes->arm, block, text);
	const size_t as_thumb = agreement(modes, modes->thumb, block, text);

	if (as_arm != as_thumb)
		return as_arm > as_thumb ? &qt_isa_arm : &qt_isa_thumb;
	/* Without a text, go by ARM's usual condition, which few Thumb instructions look like. */
	return bytes[block->bytes.length - 1] >> 4 == ALWAYS ? &qt_isa_arm : &qt_isa_thumb;
}
