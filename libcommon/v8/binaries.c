#include "v8/binaries.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "sym/module_name.h"
#include "v8/locations.h"

void
v8_binaries_init(struct v8_binaries *binaries, const char *root, struct report *report)
{
	*binaries = (struct v8_binaries){
		.sysroot = sym_sysroot_open(root != nullptr ? root : "/", 0, SYM_CODE_ONLY),
		.root = root,
		.report = report,
	};
	names_init(&binaries->paths);
}

void
v8_binaries_free(struct v8_binaries *binaries, uint64_t tick_count)
{
	sym_sysroot_warn(
		binaries->sysroot, (struct sym_total){ tick_count, "tick" }, binaries->report);
	for (size_t i = 0; i < binaries->map_count; i++) {
		if (!binaries->maps[i].is_used && tick_count > 0)
			report_add(binaries->report, STATUS_OK,
				"%s: fits no library that was hit; it is of another build, or needs -S PATH=MAP",
				binaries->maps[i].path);
		sym_close(binaries->maps[i].table);
	}
	sym_sysroot_close(binaries->sysroot);
	names_free(&binaries->paths);
	free(binaries->maps);
}

static bool
add_map(struct v8_binaries *binaries, struct text argument)
{
	const struct sym_options options = { SYM_CODE_ONLY, binaries->root };
	struct text rest = names_intern(&binaries->paths, argument);
	struct v8_given_map map = { .library = text_of("") };

	if (text_has(rest, '=') && access(rest.bytes, F_OK) != 0)
		(void)text_split(&rest, '=', &map.library);
	map.path = rest.bytes;
	map.table = sym_open(map.path, &options, binaries->report);
	if (map.table == nullptr)
		return false;
	binaries->maps = grow(
		binaries->maps, &binaries->map_capacity, binaries->map_count + 1, sizeof(map));
	binaries->maps[binaries->map_count++] = map;
	return true;
}

bool
v8_binaries_add_maps(struct v8_binaries *binaries, const char *lines)
{
	struct text rest = text_of(lines);
	struct text line;

	while (text_split(&rest, '\n', &line))
		if (!add_map(binaries, line))
			return false;
	return true;
}

/* As node.map is for node.exe, and libc.so.6.txt for libc.so.6. */
static bool
is_named_after(const struct v8_given_map *map, const struct v8_extent *extent)
{
	const struct text library = v8_path_base(extent->path);
	const struct text file = path_base(text_of(map->path));

	return sym_same_module(sym_facts(map->table)->module, library) ||
		(file.length > library.length && file.bytes[library.length] == '.' &&
			text_equal((struct text){ file.bytes, library.length }, library));
}

static bool
serves(const struct v8_given_map *map, const struct v8_extent *extent,
	const struct v8_extent *const all[], size_t count)
{
	if (map->library.length > 0)
		return text_equal(map->library, extent->path) ||
			text_equal(map->library, v8_path_base(extent->path));
	if (is_named_after(map, extent))
		return true;
	for (size_t i = 0; i < count; i++)
		if (is_named_after(map, all[i]))
			return false;
	return v8_fits_segments(map->table, extent) || v8_lies_inside(map->table, extent);
}

static struct v8_binding
bind_map(struct sym_table *table, const struct v8_extent *extent)
{
	if (v8_fits_segments(table, extent))
		return (struct v8_binding){ .table = table, .placing = V8_BY_FILE_OFFSET };
	if (v8_has_code_segments(table))
		return (struct v8_binding){};
	if (v8_lies_inside(table, extent))
		return (struct v8_binding){ .table = table, .placing = V8_ABSOLUTE };
	return (struct v8_binding){ .table = v8_fits_relative(table, extent) ? table : nullptr,
		.placing = V8_RELATIVE };
}

/* V8 calls memory that is no file's by its range, and the kernel's own by a name in brackets. */
static bool
is_file(struct text path)
{
	return !text_starts(path, "[") &&
		(!text_has(path, '-') || strspn(path.bytes, "0123456789abcdef-") < path.length);
}

static struct v8_binding
bind_logged_file(struct v8_binaries *binaries, const struct v8_extent *extent)
{
	struct sym_binary *const binary = sym_sysroot_binary(binaries->sysroot, extent->path);
	struct v8_binding binding = { .unnamed_ticks = &binary->unnamed_rows };

	if (binary->table == nullptr)
		return binding;
	binding = bind_map(binary->table, extent);
	if (binding.table == nullptr)
		binding.unnamed_ticks = &binary->differing_rows;
	return binding;
}

struct v8_binding
v8_binaries_bind(struct v8_binaries *binaries, const struct v8_extent *extent,
	const struct v8_extent *const all[], size_t count)
{
	for (size_t i = 0; i < binaries->map_count; i++) {
		struct v8_given_map *const map = &binaries->maps[i];

		if (!serves(map, extent, all, count))
			continue;

		const struct v8_binding binding = bind_map(map->table, extent);

		map->is_used |= binding.table != nullptr;
		if (binding.table != nullptr)
			return binding;
	}
	return is_file(extent->path) ? bind_logged_file(binaries, extent) : (struct v8_binding){};
}

uint32_t
v8_binding_find(const struct v8_binding *binding, const struct v8_extent *extent, uint64_t address,
	uint64_t offset)
{
	if (binding->table == nullptr)
		return SYM_NONE;
	if (binding->placing == V8_ABSOLUTE)
		address -= extent->slide;
	else if (binding->placing == V8_RELATIVE)
		address = sym_facts(binding->table)->link_base + offset;
	else if (!v8_link_address(binding->table, extent, address, offset, &address))
		return SYM_NONE;
	return range_map_find(sym_ranges(binding->table), address);
}

struct v8_given_map *
v8_binaries_find_absolute(struct v8_binaries *binaries, uint64_t address, uint32_t *symbol)
{
	for (size_t i = 0; i < binaries->map_count; i++) {
		*symbol = range_map_find(sym_ranges(binaries->maps[i].table), address);
		if (*symbol != SYM_NONE) {
			binaries->maps[i].is_used = true;
			return &binaries->maps[i];
		}
	}
	return nullptr;
}
