#include "qtrace/arch/disassembly.h"

#include <capstone.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/memory.h"

#if CS_API_MAJOR < 6
#define CS_ARCH_AARCH64 CS_ARCH_ARM64
#endif

/* A halfword that starts with 11101, 11110 or 11111 opens a 32-bit instruction. */
static bool
opens_thumb_pair(struct text word)
{
	return (uint8_t)word.bytes[1] >= 0xe8;
}

static const struct dialect {
	const struct qt_isa *isa;
	cs_arch architecture;
	cs_mode mode;
	bool (*opens_pair)(struct text word); /* if an instruction can be two words */
} dialects[] = {
	{ &qt_isa_arm, CS_ARCH_ARM, CS_MODE_ARM, nullptr },
	{ &qt_isa_thumb, CS_ARCH_ARM, CS_MODE_THUMB, opens_thumb_pair },
	{ &qt_isa_aarch64, CS_ARCH_AARCH64, CS_MODE_ARM, nullptr },
	{ &qt_isa_x86_64, CS_ARCH_X86, CS_MODE_64, nullptr },
};

struct qt_disassembly {
	const struct qt_trace *trace;
	csh handles[countof(dialects)];
	struct text **blocks; /* by the number of a block's first word: the text of each word */
	size_t capacity;
	struct arena arena;
	struct buffer scratch;
};

struct qt_disassembly *
qt_disassembly_open(const struct qt_trace *trace)
{
	struct qt_disassembly *const disassembly = allocate(1, sizeof(*disassembly));

	disassembly->trace = trace;
	return disassembly;
}

void
qt_disassembly_close(struct qt_disassembly *disassembly)
{
	for (size_t i = 0; i < countof(dialects); i++)
		if (disassembly->handles[i] != 0)
			(void)cs_close(&disassembly->handles[i]);
	free(disassembly->blocks);
	arena_free(&disassembly->arena);
	buffer_free(&disassembly->scratch);
	free(disassembly);
}

static struct text
format_insn(struct qt_disassembly *disassembly, const cs_insn *insn)
{
	disassembly->scratch.length = 0;
	buffer_add(&disassembly->scratch, text_of(insn->mnemonic));
	buffer_add_byte(&disassembly->scratch, ' ');
	buffer_add(&disassembly->scratch, text_of(insn->op_str));
	return arena_copy(&disassembly->arena, text_trim(buffer_text(&disassembly->scratch)));
}

/*
 * Fill in texts from a word on, and return the index of the first that is no instruction. One call
 * takes them all, because a Thumb IT instruction gives its condition to those that follow.
 */
static size_t
disassemble_from(struct qt_disassembly *disassembly, csh handle, const struct qt_code *code,
	size_t index, struct text *texts)
{
	const uint64_t address = qt_code_word(disassembly->trace, code, index).address;
	const struct text bytes = text_after(
		qt_code_bytes(disassembly->trace, code), (size_t)(address - code->address));
	cs_insn *insns = nullptr;
	const size_t count = cs_disasm(
		handle, (const uint8_t *)bytes.bytes, bytes.length, address, 0, &insns);

	for (const cs_insn *insn = insns; insn < insns + count && index < code->insns; insn++) {
		texts[index++] = format_insn(disassembly, insn);
		while (index < code->insns &&
			qt_code_word(disassembly->trace, code, index).address - insn->address <
				insn->size)
			texts[index++] = text_of("");
	}
	if (count > 0)
		cs_free(insns, count);
	return index;
}

static struct text *
disassemble(struct qt_disassembly *disassembly, const struct qt_code *code)
{
	struct text *const texts = arena_allocate(
		&disassembly->arena, code->insns * sizeof(*texts));
	size_t i = 0;

	while (i < countof(dialects) && dialects[i].isa != code->isa)
		i++;
	if (i == countof(dialects) ||
		(disassembly->handles[i] == 0 &&
			cs_open(dialects[i].architecture, dialects[i].mode,
				&disassembly->handles[i]) != CS_ERR_OK))
		return texts;
	for (size_t index = 0; index < code->insns; index++) {
		index = disassemble_from(disassembly, disassembly->handles[i], code, index, texts);
		if (index + 1 < code->insns && dialects[i].opens_pair != nullptr &&
			dialects[i].opens_pair(qt_code_word(disassembly->trace, code, index).bytes))
			texts[++index] = text_of("");
	}
	return texts;
}

struct text
qt_disassembly_text(struct qt_disassembly *disassembly, const struct qt_code *code, size_t index)
{
	disassembly->blocks = grow_zeroed(disassembly->blocks, &disassembly->capacity,
		code->first + 1, sizeof(struct text *));
	if (disassembly->blocks[code->first] == nullptr)
		disassembly->blocks[code->first] = disassemble(disassembly, code);
	return disassembly->blocks[code->first][index];
}

struct text
qt_disassembly_hex(struct qt_disassembly *disassembly, const struct qt_code *code, size_t index)
{
	static const char digits[] = "0123456789abcdef";
	const struct text bytes = qt_code_word(disassembly->trace, code, index).bytes;
	const bool is_number = code->isa->word_size > 1;
	const size_t length = is_number ? sizeof(uint32_t) : bytes.length;

	disassembly->scratch.length = 0;
	buffer_add(&disassembly->scratch, text_of("0x"));
	for (size_t i = 0; i < length; i++) {
		const size_t at = is_number ? length - 1 - i : i;
		const uint8_t byte = at < bytes.length ? (uint8_t)bytes.bytes[at] : 0;

		buffer_add_byte(&disassembly->scratch, digits[byte >> 4]);
		buffer_add_byte(&disassembly->scratch, digits[byte & 15]);
	}
	return buffer_text(&disassembly->scratch);
}
