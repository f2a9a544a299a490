#include "sym/formats/elf/mini_debug.h"

#include <lzma.h>

constexpr size_t MEMORY_LIMIT = 1 << 30; /* for the decoder, and for what it gives */
constexpr size_t STEP = 1 << 20;

static bool
unpack(struct text packed, struct buffer *unpacked)
{
	lzma_stream stream = { .next_in = (const uint8_t *)packed.bytes,
		.avail_in = packed.length };
	lzma_ret result = lzma_stream_decoder(&stream, MEMORY_LIMIT, 0);

	while (result == LZMA_OK && unpacked->length < MEMORY_LIMIT) {
		stream.next_out = (uint8_t *)buffer_reserve(unpacked, STEP);
		stream.avail_out = STEP;
		result = lzma_code(&stream, LZMA_FINISH);
		buffer_commit(unpacked, (const char *)stream.next_out);
	}
	lzma_end(&stream);
	return result == LZMA_STREAM_END;
}

bool
elf_open_mini_debug(
	struct elf_companion *mini, const struct elf_file *program, struct sym_table *table)
{
	GElf_Shdr header;
	Elf_Scn *const section = elf_file_section_named(program, ".gnu_debugdata", &header);

	if (section == nullptr || header.sh_type == SHT_NOBITS)
		return false;
	if (unpack(elf_file_content(program, section, &header), &mini->unpacked) &&
		elf_file_open(&mini->elf,
			&(struct mapped_file){ .bytes = mini->unpacked.bytes,
				.size = mini->unpacked.length,
				.is_copy = true },
			program->path))
		return true;
	report_add(table->report, STATUS_DAMAGED, "%s: its .gnu_debugdata is cut or damaged",
		program->path);
	return false;
}
