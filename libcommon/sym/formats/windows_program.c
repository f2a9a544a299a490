#include "sym/formats/windows_program.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/input.h"

/* The DOS header points to the PE header, which is a signature, two short fields and the time. */
constexpr size_t PE_POINTER_AT = 0x3c;
constexpr size_t TIMESTAMP_AT = 8;

static const char *
find_pe_header(struct text content)
{
	if (!text_starts(content, "MZ") || content.length < PE_POINTER_AT + sizeof(uint32_t))
		return nullptr;

	const uint64_t offset = load_le32(content.bytes + PE_POINTER_AT);

	if (offset + TIMESTAMP_AT + sizeof(uint32_t) > content.length)
		return nullptr;
	return memcmp(content.bytes + offset, "PE\0", 4) == 0 ? content.bytes + offset : nullptr;
}

bool
windows_program_recognises(struct text content)
{
	return find_pe_header(content) != nullptr;
}

uint32_t
windows_program_timestamp(struct text content)
{
	const char *const header = find_pe_header(content);

	return header != nullptr ? load_le32(header + TIMESTAMP_AT) : 0;
}

/* The base name without its extension, or a .zst or .gz after that. */
static struct text
stem_of(const char *path)
{
	struct text name = path_base(text_of(path));

	name = input_unpacked_name(name);

	const char *const dot = memrchr(name.bytes, '.', name.length);

	return dot != nullptr ? (struct text){ name.bytes, (size_t)(dot - name.bytes) } : name;
}

char *
windows_program_map(const char *path, struct report *report)
{
	static const char *const extensions[] = { "map", "MAP" };
	const struct text stem = stem_of(path);
	const int length = (int)(stem.bytes + stem.length - path);

	for (size_t i = 0; i < countof(extensions); i++) {
		char *const plain = format_string("%.*s.%s", length, path, extensions[i]);
		char *const map = input_companion(plain);

		free(plain);
		if (access(map, F_OK) == 0)
			return map;
		free(map);
	}
	report_add(report, STATUS_FAILED,
		"%s: is a Windows program, and there is no %.*s.map beside it", path,
		TEXT_FORMAT(stem));
	return nullptr;
}
