#include "sym/formats/elf/search.h"

#include <libdeflate.h>
#include <sys/stat.h>

#include "os/root.h"
#include "sym/formats/elf/bytes.h"

static const char debug_tree[] = "/usr/lib/debug";

void
elf_companion_close(struct elf_companion *companion)
{
	elf_file_close(&companion->elf);
	mapped_file_close(&companion->mapped);
	buffer_free(&companion->unpacked);
}

/* A message may be due for each unit, or for each way to one file. */
static bool
is_new(struct sym_table *table, const struct stat *info)
{
	const uint64_t key[] = { info->st_dev, info->st_ino };
	const size_t count = table->refused_files.count;

	(void)table_intern(&table->refused_files, (struct text){ (const char *)key, sizeof(key) });
	return table->refused_files.count > count;
}

static bool
try_file(const struct elf_search *search, const char *path)
{
	struct sym_table *const table = search->table;
	struct elf_companion *const found = search->found;
	struct report problem = {};
	struct stat info;
	struct stat owner;

	if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
		(stat(search->owner, &owner) == 0 && owner.st_dev == info.st_dev &&
			owner.st_ino == info.st_ino))
		return false;
	path = arena_copy(&table->arena, text_of(path)).bytes;
	if (!mapped_file_open(&found->mapped, path, &problem))
		problem.status = STATUS_DAMAGED;
	else if (!elf_file_open(&found->elf, &found->mapped, path))
		report_add(&problem, STATUS_DAMAGED, "%s: the debug file is cut or damaged", path);
	else if (!search->belongs(found, search->argument))
		report_add(&problem, STATUS_OK,
			"%s: is from another build than %s, and is not used", path, table->path);

	const bool is_good = problem.messages.length == 0;

	if (!is_good && is_new(table, &info))
		report_copy(table->report, &problem);
	if (!is_good)
		elf_companion_close(found);
	report_free(&problem);
	return is_good;
}

/* The file may be compressed. */
static bool
try_under(const struct elf_search *search, const char *root, const char *path)
{
	AUTO_FREE char *const found = root_find(root, path, input_suffixes);

	return try_file(search, found);
}

/* A file's directory, for free(), and the root that it is under, if it is. */
static char *
directory_of(const struct sym_table *table, const char *file, bool follows_link, const char **root)
{
	AUTO_FREE char *const target = follows_link ? realpath(file, nullptr) : nullptr;
	const struct text path = text_of(target != nullptr ? target : file);
	AUTO_FREE char *const parent = format_string(
		"%.*s.", (int)(path.length - path_base(path).length), path.bytes);
	AUTO_FREE char *const real = realpath(parent, nullptr);
	AUTO_FREE char *const real_root = table->options.root != nullptr ?
		realpath(table->options.root, nullptr) :
		nullptr;
	const char *const directory = real != nullptr ? real : parent;
	const size_t skipped = real_root != nullptr ? strlen(real_root) : 0;
	const bool is_inside = real_root != nullptr && text_starts(text_of(directory), real_root) &&
		(directory[skipped] == '/' || directory[skipped] == '\0');

	*root = is_inside ? table->options.root : nullptr;
	return format_string("%s", is_inside ? directory + skipped : directory);
}

static bool
try_beside(const struct elf_search *search, const char *name, bool follows_link)
{
	const char *root;
	AUTO_FREE char *const directory = directory_of(
		search->table, search->owner, follows_link, &root);
	AUTO_FREE char *const path = format_string("%s/%s", directory, name);

	return try_under(search, root, path);
}

bool
elf_search_link(const struct elf_search *search, const char *path)
{
	if (path[0] == '/')
		return try_under(search, search->table->options.root, path);
	return try_beside(search, path, true) || try_beside(search, path, false);
}

bool
elf_search_suffix(const struct elf_search *search, const char *file, const char *suffix)
{
	AUTO_FREE char *const target = realpath(file, nullptr);
	const char *const paths[] = { file, target != nullptr ? target : file };

	for (size_t i = 0; i < countof(paths); i++) {
		AUTO_FREE char *const name = format_string(
			"%.*s%s", TEXT_FORMAT(elf_plain_name(paths[i])), suffix);

		if (elf_search_link(search, name))
			return true;
	}
	return false;
}

bool
elf_search_here(const struct elf_search *search, const char *path)
{
	return path[0] != '/' && search->table->options.root == nullptr &&
		try_under(search, nullptr, path);
}

bool
elf_search_build_id(const struct elf_search *search, struct text id)
{
	AUTO_BUFFER struct buffer path = {};

	if (id.length < 2)
		return false;
	buffer_printf(&path, "%s/.build-id/", debug_tree);
	for (size_t i = 0; i < id.length; i++)
		buffer_printf(&path, "%02x%s", (uint8_t)id.bytes[i], i == 0 ? "/" : "");
	buffer_add(&path, (struct text){ ".debug", sizeof(".debug") });
	return elf_search_link(search, path.bytes);
}

bool
elf_search_debug_tree(const struct elf_search *search, const char *path)
{
	AUTO_FREE char *const owner = realpath(search->owner, nullptr);
	char *const tree = owner != nullptr ? strstr(owner, debug_tree) : nullptr;

	if (tree == nullptr || tree == owner || !text_starts(text_of(path), debug_tree))
		return false;
	*tree = '\0';
	return try_under(search, owner, path);
}

/* What a debug file must agree with. */
struct evidence {
	struct text build_id;
	GElf_Word checksum; /* from the debug link */
};

/* The debug file's name, or NULL. */
static const char *
read_debug_link(const struct elf_file *program, GElf_Word *checksum)
{
	GElf_Shdr header;
	struct elf_bytes bytes = elf_file_bytes(
		program, elf_file_section_named(program, ".gnu_debuglink", &header), &header);
	const struct text name = bytes_string(&bytes);

	(void)bytes_take(&bytes, 3 - name.length % 4);
	*checksum = (GElf_Word)bytes_number(&bytes, 4);
	return bytes.has_failed ? nullptr : name.bytes;
}

static bool
is_debug_file(const struct elf_companion *found, void *argument)
{
	const struct evidence *const evidence = argument;

	if (evidence->build_id.length > 0)
		return text_equal(evidence->build_id, elf_file_build_id(&found->elf));
	return libdeflate_crc32(0, found->mapped.bytes, found->mapped.size) == evidence->checksum;
}

/* The places where GDB looks: beside the program, in .debug there, and under /usr/lib/debug. */
static bool
try_debug_link(const struct elf_search *search, const char *name)
{
	const char *root;
	AUTO_FREE char *const directory = directory_of(search->table, search->owner, true, &root);
	AUTO_FREE char *const hidden = format_string(".debug/%s", name);
	AUTO_FREE char *const in_tree = format_string("%s%s/%s", debug_tree, directory, name);

	return elf_search_link(search, name) || elf_search_link(search, hidden) ||
		elf_search_link(search, in_tree);
}

bool
elf_open_debug_file(
	struct elf_companion *debug, const struct elf_file *program, struct sym_table *table)
{
	struct evidence evidence = { .build_id = elf_file_build_id(program) };
	const char *const name = read_debug_link(program, &evidence.checksum);
	const struct elf_search search = { table, table->path, debug, is_debug_file, &evidence };

	return elf_search_build_id(&search, evidence.build_id) ||
		(name != nullptr && strchr(name, '/') == nullptr && try_debug_link(&search, name));
}

void
elf_miss_debug_file(const struct elf_file *program, struct sym_table *table)
{
	GElf_Word checksum;
	const char *const name = read_debug_link(program, &checksum);

	table->facts.lacks_debug_file = name != nullptr;
	if (name != nullptr && !(table->options.flags & SYM_QUIET_IF_STRIPPED))
		report_add(table->report, STATUS_OK,
			"%s: is stripped, and without its debug file %s only exported functions have names",
			table->path, name);
}
