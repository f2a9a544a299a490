/* Find the file that holds a stripped program's symbols and DWARF. */
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/memory.h"
#include "io/input.h"
#include "sym/elf_file.h"
#include "sym/formats/format.h"

struct search {
	struct elf_file *debug;
	struct mapped_file *mapped;
	const struct elf_file *program;
	struct sym_table *table;
	GElf_Word checksum; /* from the debug link */
};

static bool
belongs(const struct search *search)
{
	if (elf_file_build_id(search->program).length > 0)
		return text_equal(
			elf_file_build_id(search->program), elf_file_build_id(search->debug));
	return crc32_z(0, (const Bytef *)search->mapped->bytes, search->mapped->size) ==
		search->checksum;
}

/* Uses up the path. */
static bool
try_path(const struct search *search, char *plain_path)
{
	struct sym_table *const table = search->table;
	AUTO_FREE char *const found = input_companion(plain_path);
	const char *const path = arena_copy(&table->arena, text_of(found)).bytes;
	struct stat info;

	free(plain_path);
	if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) || strcmp(path, table->path) == 0)
		return false;

	struct report problem = {};
	bool is_good = false;

	if (!mapped_file_open(search->mapped, path, &problem))
		report_add(table->report, STATUS_DAMAGED, "%s", problem.messages.bytes);
	else if (!elf_file_open(search->debug, search->mapped, path))
		report_add(table->report, STATUS_DAMAGED, "%s: the debug file is cut or damaged",
			path);
	else if (!belongs(search))
		report_add(table->report, STATUS_OK,
			"%s: is from another build than %s, and is not used", path, table->path);
	else
		is_good = true;
	report_free(&problem);
	if (!is_good) {
		elf_file_close(search->debug);
		mapped_file_close(search->mapped);
	}
	return is_good;
}

static bool
try_build_id(const struct search *search, const char *root)
{
	const struct text id = elf_file_build_id(search->program);
	struct buffer path = {};

	if (id.length < 2)
		return false;
	buffer_printf(&path, "%s/usr/lib/debug/.build-id/", root);
	for (size_t i = 0; i < id.length; i++)
		buffer_printf(&path, "%02x%s", (uint8_t)id.bytes[i], i == 0 ? "/" : "");
	buffer_add(&path, (struct text){ ".debug", sizeof(".debug") });
	return try_path(search, path.bytes);
}

/* The places where GDB looks: beside the program, in .debug there, and under /usr/lib/debug. */
static bool
try_debug_link(struct search *search, const char *root)
{
	const char *const name = dwelf_elf_gnu_debuglink(search->program->elf, &search->checksum);
	AUTO_FREE char *const program = name != nullptr && strchr(name, '/') == nullptr ?
		realpath(search->table->path, nullptr) :
		nullptr;

	if (program == nullptr)
		return false;
	*strrchr(program, '/') = '\0';

	AUTO_FREE char *const real_root = realpath(root, nullptr);
	const bool is_inside = real_root != nullptr && strcmp(real_root, "/") != 0 &&
		text_starts(text_of(program), real_root);
	const char *const inside_root = is_inside ? program + strlen(real_root) : program;
	const bool is_found = try_path(search, format_string("%s/%s", program, name)) ||
		try_path(search, format_string("%s/.debug/%s", program, name)) ||
		try_path(search, format_string("%s/usr/lib/debug%s/%s", root, inside_root, name));

	return is_found;
}

bool
elf_file_open_debug(struct elf_file *debug, struct mapped_file *mapped,
	const struct elf_file *program, struct sym_table *table)
{
	struct search search = { debug, mapped, program, table, 0 };
	const char *const root = table->options.root != nullptr ? table->options.root : "";

	return try_build_id(&search, root) || try_debug_link(&search, root);
}

void
elf_file_miss_debug(const struct elf_file *program, struct sym_table *table)
{
	GElf_Word checksum;
	const char *const name = dwelf_elf_gnu_debuglink(program->elf, &checksum);

	table->facts.lacks_debug_file = name != nullptr;
	if (name != nullptr && !(table->options.flags & SYM_QUIET_IF_STRIPPED))
		report_add(table->report, STATUS_OK,
			"%s: is stripped, and without its debug file %s only exported functions have names",
			table->path, name);
}
