#include "sym/formats/linked_file.h"

#include <ctype.h>
#include <sys/stat.h>

#include "io/input.h"
#include "sym/line_table.h"

/* It stays open for as long as the map, whose names point into it. */
struct linked {
	char *path;
	struct mapped_file mapped;
	struct report ignored;
	struct sym_table *table;
};

/* Returns NULL if there is no ELF file with symbols at the path. */
static struct sym_table *
open_elf(const struct sym_table *map, const char *path, struct mapped_file *file,
	struct report *report)
{
	const struct sym_options options = {
		.flags = map->options.flags & SYM_IMAGE ?
			map->options.flags & (SYM_IMAGE | SYM_LINES | SYM_INLINES) :
			0,
		.root = map->options.root,
	};
	struct stat info;

	if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
		!mapped_file_open(file, path, report) ||
		!sym_format_elf.recognises(mapped_file_text(file)))
		return nullptr;
	return sym_open_mapped(path, file, &options, report);
}

/* The linker may have demangled a name in its own way, so only those of C can be compared. */
static bool
is_plain(struct text name)
{
	for (size_t i = 0; i < name.length; i++)
		if (!isalnum((unsigned char)name.bytes[i]) && name.bytes[i] != '_')
			return false;
	return true;
}

/* The file's symbol that has the start and the name of an entry, or SYM_NONE. */
static uint32_t
find_twin(struct sym_table *file, const struct sym_entry *entry)
{
	const struct text name = sym_entry_name(entry);
	const uint32_t first = range_map_find(&file->ranges, entry->start);

	if (first == SYM_NONE || sym_start(file, first) != entry->start)
		return SYM_NONE;
	for (uint32_t id = first; id != SYM_NONE; id = sym_next_alias(file, id)) {
		struct text versioned = sym_get(file, id).raw_name;
		struct text other;

		(void)text_split(&versioned, '@', &other);
		if (!sym_entry_of(file, id)->is_last_resort &&
			(!is_plain(name) || text_equal(name, other)))
			return first;
	}
	return SYM_NONE;
}

/* A change to the statics after the last global moves no global. */
static bool
text_size_differs(const struct sym_table *map, const struct sym_table *file)
{
	for (size_t i = 0; i < map->image.sections.count; i++) {
		const struct sym_section *const section = &map->image.sections.at[i];

		for (size_t j = 0; text_is(section->name, ".text") && j < file->code.count; j++)
			if (file->code.at[j].from == section->range.from)
				return file->code.at[j].to != section->range.to;
	}
	return false;
}

/* Every function that the map lists must be in the file, at the same address. */
static bool
agrees(const struct sym_table *map, struct sym_table *file)
{
	size_t compared = 0;

	for (size_t i = 0; i < map->entry_count; i++) {
		const struct sym_entry *const entry = &map->entries[i];

		/* Imports are listed at their stubs, which have no symbols in the file. */
		if (!entry->is_code || entry->is_last_resort ||
			text_has(sym_entry_name(entry), '@'))
			continue;

		const uint32_t id = range_map_find(&file->ranges, entry->start);

		if (id != SYM_NONE && text_find(sym_get(file, id).raw_name, "plt") != nullptr &&
			sym_entry_of(file, id)->is_last_resort)
			continue;
		if (find_twin(file, entry) == SYM_NONE)
			return false;
		compared++;
	}
	return compared > 0 && !text_size_differs(map, file);
}

/* Add the file's symbols that start where none of the map's does, each in its input section. */
static void
add_statics(struct sym_table *map, struct sym_table *file)
{
	struct range_list list = {};
	struct range_map entries = {};

	for (uint32_t i = 0; i < map->entry_count; i++)
		range_list_add(&list,
			(struct ranked_range){ map->entries[i].start, map->entries[i].end, i, 0 });
	range_map_build(&entries, &list);
	for (uint32_t id = SYM_NONE; (id = sym_next(file, id)) != SYM_NONE;) {
		const struct sym_symbol symbol = sym_get(file, id);
		const uint32_t index = range_map_find(&entries, symbol.start);

		if (index == RANGE_MAP_NONE || sym_entry_of(file, id)->is_last_resort)
			continue;

		const struct sym_entry outer = map->entries[index];

		/* Labels of the linker script, such as _end, are no variables. */
		if ((outer.start == symbol.start && outer.name_length > 0) ||
			sym_entry_of(file, id)->reach == SYM_LABEL)
			continue;

		struct sym_entry *const entry = sym_add(map, symbol.start,
			min_u64(symbol.end, outer.end), SYM_TO_NEXT, symbol.raw_name);

		entry->object = outer.object;
		entry->is_code = symbol.is_code;
	}
	range_map_free(&entries);
	free(list.ranges.at);
}

/* Even a file that has lost its statics tells where each global ends. */
static void
end_globals(struct sym_table *map, struct sym_table *file, size_t count)
{
	for (struct sym_entry *entry = map->entries; entry < map->entries + count; entry++) {
		const uint32_t id = entry->is_last_resort ? SYM_NONE : find_twin(file, entry);

		if (id != SYM_NONE)
			entry->end = min_u64(entry->end, sym_get(file, id).end);
	}
}

static void
close_linked(void *argument)
{
	struct linked *const linked = argument;

	sym_close(linked->table);
	mapped_file_close(&linked->mapped);
	report_free(&linked->ignored);
	free(linked->path);
	free(linked);
}

static void
use_linked(struct sym_table *map, struct linked *linked)
{
	const size_t listed = map->entry_count;

	add_statics(map, linked->table);
	end_globals(map, linked->table, listed);
	sym_doubts_dispel(&map->doubts, SYM_HIDES_STATICS);
	map->reader_state = linked;
	map->close_reader = close_linked;
	if (!(map->options.flags & SYM_IMAGE))
		return;
	map->image.linked = linked->table;
	sym_sources_close(map->sources);
	map->sources = nullptr;
}

/* Returns true if the file was used. */
static bool
try_path(struct sym_table *map, const char *path)
{
	struct linked *const linked = allocate(1, sizeof(*linked));

	linked->path = input_companion(path);
	linked->table = open_elf(map, linked->path, &linked->mapped, &linked->ignored);
	if (linked->table != nullptr && agrees(map, linked->table)) {
		use_linked(map, linked);
		return true;
	}
	if (linked->table != nullptr) {
		AUTO_FREE char *const remedy = format_string(
			"%s is stripped, or from another link", linked->path);

		map->doubts.remedy = arena_copy(&map->arena, text_of(remedy)).bytes;
	}
	close_linked(linked);
	return false;
}

void
linked_file_consult(struct sym_table *map, struct text path)
{
	const struct text name = text_after_last(path_base(path), '\\');
	const int folder = (int)(path_base(text_of(map->path)).bytes - map->path);
	AUTO_FREE char *const beside = format_string(
		"%.*s%.*s", folder, map->path, TEXT_FORMAT(name));
	AUTO_FREE char *const below = format_string(
		"%.*s%.*s", folder, map->path, TEXT_FORMAT(path));
	AUTO_FREE char *const as_written = format_string("%.*s", TEXT_FORMAT(path));
	AUTO_FREE char *const remedy = format_string("put %.*s beside it", TEXT_FORMAT(name));

	if (name.length == 0 ||
		(map->doubts.added.ranges.count == 0 && !(map->options.flags & SYM_IMAGE)))
		return;
	map->doubts.remedy = arena_copy(&map->arena, text_of(remedy)).bytes;
	if (!try_path(map, beside) && (name.length == path.length || !try_path(map, below)) &&
		strcmp(as_written, beside) != 0)
		(void)try_path(map, as_written);
}
