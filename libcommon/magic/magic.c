#include "magic/magic.h"

#include <elf.h>
#include <errno.h>
#include <unistd.h>

#include "base/number.h"

static const char archive_magic[] = "\211QTZ";

bool
magic_is_core(struct text start)
{
	const size_t type = offsetof(Elf32_Ehdr, e_type);

	return text_starts(start, ELFMAG) && start.length >= type + sizeof(Elf32_Half) &&
		start.bytes[type + (start.bytes[EI_DATA] == ELFDATA2MSB)] == ET_CORE;
}

const char *
magic_if_binary(struct text start)
{
	static const char utf16[] = "is UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8";
	static const struct {
		const char *magic;
		const char *advice;
	} kinds[] = {
		{ "\xff\xfe", utf16 },
		{ "\xfe\xff", utf16 },
		{ "\x1f\x8b", "is compressed with gzip; unpack it with zcat" },
		{ "\3757zXZ", "is compressed with xz; unpack it with xzcat" },
		{ "PK\x03\x04", "is a zip archive or a workbook; save it as tab-separated text" },
		{ archive_magic, "is a trace archive; qt-bb and the other qt- tools read it" },
		{ "\177ELF", "is an ELF file; mapsym reads its symbols" },
	};

	if (magic_is_core(start))
		return "is a core file; heapmap and heapobj read it";
	for (size_t i = 0; i < countof(kinds); i++)
		if (text_starts(start, kinds[i].magic))
			return kinds[i].advice;
	start = text_trim(start);
	if (text_has(start, '\r') && !text_has(start, '\n') && !text_has(start, '\0'))
		return "has lines that end in CR alone; convert it with tr '\\r' '\\n'";
	return nullptr;
}

const char *
magic_advice(struct text start, enum kind own, const char *otherwise)
{
	static const char *const advice[] = {
		[KIND_SYMBOLS] = "is a linker map; mapsym reads it",
		[KIND_V8] = "is a V8 log; v8cat and v8log read it",
		[KIND_COUNTERS] = "is a counter file; counters reads it",
		[KIND_HEAP] = "is a libgcj dump; heapmap and heapobj read it",
	};
	/* What such files mostly start with. Their own readers know them better. */
	static const struct {
		const char *sign;
		enum kind kind;
	} signs[] = {
		{ "Archive member included", KIND_SYMBOLS },
		{ "Discarded input sections", KIND_SYMBOLS },
		{ "Memory Configuration", KIND_SYMBOLS },
		{ "Timestamp is ", KIND_SYMBOLS },
		{ "v8-version,", KIND_V8 },
		{ "shared-library,", KIND_V8 },
		{ "profiler,\"", KIND_V8 },
		{ "\xca\xfe\xc0\xc0", KIND_COUNTERS },
		{ "\xce\xfa\xad\xde", KIND_COUNTERS },
		{ "\x13\x13\x13\x13", KIND_COUNTERS },
		{ "\xdc\x05\x83\x40", KIND_COUNTERS },
		{ "---------- Begin ", KIND_HEAP },
	};
	constexpr int SIGN_LINES = 3; /* an MSVC map has its module's name and a blank line first */
	struct text line;

	start.length = (size_t)min_u64(start.length, MAGIC_WINDOW);
	if (own == KIND_TRACE && text_starts(start, archive_magic))
		return otherwise;

	const char *const foreign = magic_if_binary(start);

	if (foreign != nullptr)
		return foreign;
	if (text_starts(start, "<?xml"))
		return "is XML, such as an SVG picture, which no tool here reads";
	for (int count = 0; count < SIGN_LINES && start.length > 0; count++) {
		(void)text_split(&start, '\n', &line);
		for (size_t i = 0; i < countof(signs); i++)
			if (text_starts(text_trim(line), signs[i].sign))
				return signs[i].kind == own ? otherwise : advice[signs[i].kind];
	}
	return otherwise;
}

const char *
magic_directory_advice(int fd)
{
	if (faccessat(fd, "qtrace.bb", F_OK, 0) == 0 ||
		faccessat(fd, "qtrace.bb.zst", F_OK, 0) == 0)
		return "is a trace; qt-bb and the other qt- tools read it";
	return strerror(EISDIR);
}
