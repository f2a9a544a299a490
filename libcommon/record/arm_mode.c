#include "record/arm_mode.h"

#include <capstone.h>
#include <stdlib.h>

#include "base/memory.h"

constexpr int HALFWORD = 2;
constexpr int ALWAYS = 0xe;

struct rec_arm_modes {
	csh arm, thumb;
	struct buffer text;
	uint8_t lengths[REC_INSNS_LIMIT];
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
	if (modes == nullptr)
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
	const size_t offset = block->bytes.length - REC_ARM_WORD;
	struct buffer *const own = &modes->text;
	cs_insn *insn;
	size_t length = 0;

	if (cs_disasm(handle, (const uint8_t *)block->bytes.bytes + offset, REC_ARM_WORD,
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

static bool
is_thumb(struct rec_arm_modes *modes, const struct qtz_block *block, struct text text)
{
	const uint8_t *const bytes = (const uint8_t *)block->bytes.bytes;
	const enum rec_arm_look look = rec_arm_look(
		block->code.address, block->code.insns, bytes, block->bytes.length);

	if (look != REC_LOOKS_EITHER)
		return look == REC_LOOKS_THUMB;

	const size_t as_arm = agreement(modes, modes->arm, block, text);
	const size_t as_thumb = agreement(modes, modes->thumb, block, text);

	if (as_arm != as_thumb)
		return as_thumb > as_arm;
	/* Without a text, go by ARM's usual condition, which few Thumb instructions look like. */
	return bytes[block->bytes.length - 1] >> 4 != ALWAYS;
}

void
rec_arm_decide(struct rec_arm_modes *modes, struct qtz_block *block, struct text text)
{
	const size_t last = block->code.insns - 1;
	const uint8_t *const end = (const uint8_t *)block->bytes.bytes + block->bytes.length;

	block->code.isa = is_thumb(modes, block, text) ? &qt_isa_thumb : &qt_isa_arm;
	if (block->code.isa == &qt_isa_arm || block->lengths[last] != REC_ARM_WORD ||
		rec_starts_thumb_pair(end - REC_ARM_WORD))
		return;
	block->lengths = memcpy(modes->lengths, block->lengths, last);
	modes->lengths[last] = HALFWORD;
	block->bytes.length -= HALFWORD;
}
