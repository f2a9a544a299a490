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
		{ "PERFILE2", "is a recording of perf; read it with perf script | stackcat" },
		{ archive_magic, "is a trace archive; qt-bb and the other qt- tools read it" },
		{ "JAVA PROFILE ", "is a heap dump of a JVM; heapobj reads it" },
		{ "{\"snapshot\":", "is a heap snapshot of V8; heapobj reads it" },
		{ "\177ELF", "is an ELF file; mapsym reads its symbols" },
	};

	if (magic_is_core(start))
		return "is a core file; heapmap, heapobj and corestack read it";
	for (size_t i = 0; i < countof(kinds); i++)
		if (text_starts(start, kinds[i].magic))
			return kinds[i].advice;
	start = text_trim(start);
	if (text_has(start, '\r') && !text_has(start, '\n') && !text_has(start, '\0'))
		return "has lines that end in CR alone; convert it with tr '\\r' '\\n'";
	return nullptr;
}

const char *
magic_advice(struct text start, enum file_kind own, const char *otherwise)
{
	static const char *const advice[] = {
		[FILE_SYMBOLS] = "is a linker map; mapsym reads it",
		[FILE_V8] = "is a V8 log; v8cat and v8log read it",
		[FILE_COUNTERS] = "is a counter file; counters reads it",
		[FILE_HEAP] = "is a libgcj dump; heapmap and heapobj read it",
	};
	/* What such files mostly start with. Their own readers know them better. */
	static const struct {
		const char *sign;
		enum file_kind kind;
	} signs[] = {
		{ "Archive member included", FILE_SYMBOLS },
		{ "Discarded input sections", FILE_SYMBOLS },
		{ "Memory Configuration", FILE_SYMBOLS },
		{ "Timestamp is ", FILE_SYMBOLS },
		{ "Component: A", FILE_SYMBOLS },
		{ "# IAR ELF Linker", FILE_SYMBOLS },
		{ "VMA  ", FILE_SYMBOLS },
		{ "v8-version,", FILE_V8 },
		{ "shared-library,", FILE_V8 },
		{ "profiler,\"", FILE_V8 },
		{ "\xca\xfe\xc0\xc0", FILE_COUNTERS },
		{ "\xce\xfa\xad\xde", FILE_COUNTERS },
		{ "\x13\x13\x13\x13", FILE_COUNTERS },
		{ "\xdc\x05\x83\x40", FILE_COUNTERS },
		{ "---------- Begin ", FILE_HEAP },
	};
	constexpr int SIGN_LINES = 3; /* an MSVC map has its module's name and a blank line first */
	struct text line;

	start.length = (size_t)min_u64(start.length, MAGIC_WINDOW);
	if (own == FILE_TRACE && text_starts(start, archive_magic))
		return otherwise;

	const char *const foreign = magic_if_binary(start);

	if (foreign != nullptr)
		return foreign;
	if (own != FILE_V8 &&
		(text_starts(start, "{\"nodes\":[") || text_starts(start, "{\"head\":{")))
		return "is a profile of V8's; v8cat reads it";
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
magic_look_alike(struct text start, enum file_kind wanted)
{
	static const struct {
		enum file_kind wanted;
		const char *sign;
		const char *advice;
	} look_alikes[] = {
		{ FILE_SYMBOLS, "IAR Universal Linker",
			"is a map of IAR's XLINK, which cannot be read; give the ELF file" },
		{ FILE_SYMBOLS, "LINKER/LOCATER",
			"is a map of Keil's 8051 or C166 linker, which cannot be read" },
		{ FILE_SYMBOLS, "BANKED LINKER",
			"is a map of Keil's 8051 or C166 linker, which cannot be read" },
		{ FILE_SYMBOLS, "Renesas Optimizing Linker",
			"is a map of Renesas's linker, which cannot be read; give the .abs file" },
		{ FILE_SYMBOLS, "TASKING ",
			"is a map of TASKING's linker, which cannot be read; give the ELF file" },
		{ FILE_SYMBOLS, "SEGGER Linker",
			"is a map of SEGGER's linker, which cannot be read; give the ELF file" },
		{ FILE_SYMBOLS, "Green Hills",
			"is a map of Green Hills's linker, which cannot be read; give the ELF file" },
		{ FILE_SYMBOLS, "XC8 Compiler",
			"is a map of Microchip's XC8, which cannot be read; give the ELF file" },
		{ FILE_SYMBOLS, "ASxxxx Linker",
			"is a map of SDCC's linker, which cannot be read" },
		{ FILE_SYMBOLS, "Open Watcom Linker",
			"is a map of Open Watcom's linker, which cannot be read" },
		{ FILE_SYMBOLS, " section layout",
			"is a map of CodeWarrior's linker, which cannot be read; give the ELF file" },
		{ FILE_SYMBOLS, "Link map of ",
			"is a map of CodeWarrior's linker, which cannot be read; give the ELF file" },
		{ FILE_SYMBOLS, "SYMBOL TABLE:", "is a listing by objdump; give the file itself" },
		{ FILE_SYMBOLS, "\"sources\"", "is a JavaScript source map, not a symbol table" },
		{ FILE_SYMBOLS, "\"mappings\"", "is a JavaScript source map, not a symbol table" },
		{ FILE_SYMBOLS, "global:", "is a linker version script, not a symbol table" },
		{ FILE_SYMBOLS, "local:", "is a linker version script, not a symbol table" },
		{ FILE_SYMBOLS, "Microsoft C/C++ MSF",
			"is a PDB file, which cannot be read; link with /MAP, or convert it with dump_syms" },
		{ FILE_SYMBOLS, "\xcf\xfa\xed\xfe",
			"is a Mach-O file, which cannot be read; link with -map, or list it with nm" },
		{ FILE_V8, "Statistical profiling result",
			"is the report of --prof-process; give the log itself" },
		{ FILE_V8, " Builtin:",
			"is a map from --perf-basic-prof, not a log; mapsym reads it" },
	};

	for (size_t i = 0; i < countof(look_alikes); i++)
		if (look_alikes[i].wanted == wanted &&
			text_find(start, look_alikes[i].sign) != nullptr)
			return look_alikes[i].advice;
	return nullptr;
}

const char *
magic_directory_advice(int fd)
{
	if (faccessat(fd, "qtrace.bb", F_OK, 0) == 0 ||
		faccessat(fd, "qtrace.bb.zst", F_OK, 0) == 0 ||
		faccessat(fd, "qtrace.bb.gz", F_OK, 0) == 0)
		return "is a trace; qt-bb and the other qt- tools read it";
	return strerror(EISDIR);
}
