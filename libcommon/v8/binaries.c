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
		.resolver = sym_resolver_open(&(struct sym_options){ SYM_CODE_ONLY, root }, report),
		.report = report,
	};
	names_init(&binaries->paths);
}

void
v8_binaries_free(struct v8_binaries *binaries, uint64_t tick_count)
{
	sym_resolver_warn(binaries->resolver, (struct sym_total){ tick_count, "tick", "symbol" });
	sym_resolver_report_faults(binaries->resolver);
	for (size_t i = 0; i < binaries->maps.count; i++) {
		if (!binaries->maps.at[i].is_used && tick_count > 0)
			report_add(binaries->report, STATUS_OK,
				"%s: fits no library that was hit; it is of another build, or needs -S PATH=MAP",
				binaries->maps.at[i].module->path);
	}
	sym_resolver_close(binaries->resolver);
	names_free(&binaries->paths);
	free(binaries->maps.at);
}

static bool
add_map(struct v8_binaries *binaries, struct text argument)
{

	struct text rest = names_intern(&binaries->paths, argument);
	struct v8_given_map map = { .library = text_of("") };

	if (text_has(rest, '=') && access(rest.bytes, F_OK) != 0)
		(void)text_split(&rest, '=', &map.library);
	map.module = sym_resolver_read(binaries->resolver, rest.bytes, 0);
	if (map.module == nullptr)
		return false;
	vec_push(&binaries->maps, map);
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
is_named_after(const struct v8_given_map *map, const struct v8_logged_library *logged)
{
	const struct text library = v8_path_base(logged->path);
	const struct text file = path_base(text_of(map->module->path));

	return sym_same_module(sym_facts(map->module->table)->module, library) ||
		(file.length > library.length && file.bytes[library.length] == '.' &&
			text_equal((struct text){ file.bytes, library.length }, library));
}

static bool
serves(const struct v8_given_map *map, const struct v8_logged_library *logged,
	const struct v8_logged_library *const all[], size_t count)
{
	if (map->library.length > 0)
		return text_equal(map->library, logged->path) ||
			text_equal(map->library, v8_path_base(logged->path));
	if (is_named_after(map, logged))
		return true;
	for (size_t i = 0; i < count; i++)
		if (is_named_after(map, all[i]))
			return false;
	return v8_fits_segments(map->module->table, logged) ||
		v8_lies_inside(map->module->table, logged);
}

static struct v8_binding
bind_map(struct sym_module *module, const struct v8_logged_library *logged)
{
	const struct sym_table *const table = module->table;

	if (v8_fits_segments(table, logged))
		return (struct v8_binding){ .module = module, .placing = V8_BY_FILE_OFFSET };
	if (v8_has_code_segments(table))
		return (struct v8_binding){};
	if (v8_lies_inside(table, logged))
		return (struct v8_binding){ .module = module, .placing = V8_ABSOLUTE };
	return (struct v8_binding){ .module = v8_fits_relative(table, logged) ? module : nullptr,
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
bind_logged_file(struct v8_binaries *binaries, const struct v8_logged_library *logged)
{
	struct sym_module *const module = sym_resolver_find(binaries->resolver, logged->path);

	if (sym_module_table(module) == nullptr)
		return (struct v8_binding){ .unnamed_ticks = &module->unresolved[SYM_UNUSABLE] };

	struct v8_binding binding = bind_map(module, logged);

	if (binding.module == nullptr)
		binding.unnamed_ticks = &module->unresolved[SYM_DIFFERS];
	return binding;
}

struct v8_binding
v8_binaries_bind(struct v8_binaries *binaries, const struct v8_logged_library *logged,
	const struct v8_logged_library *const all[], size_t count)
{
	for (size_t i = 0; i < binaries->maps.count; i++) {
		struct v8_given_map *const map = &binaries->maps.at[i];

		if (!serves(map, logged, all, count))
			continue;

		const struct v8_binding binding = bind_map(map->module, logged);

		map->is_used |= binding.module != nullptr;
		if (binding.module != nullptr)
			return binding;
	}
	return is_file(logged->path) ? bind_logged_file(binaries, logged) : (struct v8_binding){};
}

struct sym_location
v8_binding_locate(const struct v8_binding *binding, const struct v8_logged_library *logged,
	uint64_t address, uint64_t offset)
{
	if (binding->module == nullptr)
		return SYM_NOWHERE;
	if (binding->placing == V8_ABSOLUTE)
		address -= logged->slide;
	else if (binding->placing == V8_RELATIVE)
		address = sym_facts(binding->module->table)->link_base + offset;
	else if (!v8_link_address(binding->module->table, logged, address, offset, &address))
		return SYM_NOWHERE;
	return sym_locate_one(binding->module, 0, address);
}

struct v8_given_map *
v8_binaries_find_absolute(
	struct v8_binaries *binaries, uint64_t address, struct sym_location *location)
{
	for (size_t i = 0; i < binaries->maps.count; i++) {
		*location = sym_locate_one(binaries->maps.at[i].module, 0, address);
		if (location->table != nullptr) {
			binaries->maps.at[i].is_used = true;
			return &binaries->maps.at[i];
		}
	}
	return nullptr;
}
