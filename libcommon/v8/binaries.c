#include "v8/binaries.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/cursor.h"
#include "magic/magic.h"
#include "sym/module_name.h"
#include "v8/inputs.h"
#include "v8/locations.h"

constexpr uint64_t UNLISTED_SHARE = 50;
constexpr uint64_t UNLISTED_LEAST = 10;

void
v8_binaries_init(struct v8_binaries *binaries, const char *root, struct report *report)
{
	*binaries = (struct v8_binaries){
		.resolver = sym_resolver_open(&(struct sym_options){ SYM_CODE_ONLY, root }, report),
		.report = report,
		.has_root = root != nullptr,
	};
	names_init(&binaries->paths);
}

static void
warn_of_doubts(const struct v8_binaries *binaries, struct sym_total total)
{
	if (binaries->withheld.ticks > 0) {
		AUTO_FREE char *const cause = format_string(
			"%s: has changed since the log was written; if it is the same build, give it with -S",
			binaries->withheld.path);

		sym_warn_unnamed(binaries->report, cause, binaries->withheld.ticks, total);
	}
	if (binaries->doubted.ticks > 0)
		report_add(binaries->report, STATUS_OK,
			"%s: is newer than the log, which cannot show that it ran; the symbols of %" PRIu64
			" of %" PRIu64 " tick%s are in doubt",
			binaries->doubted.path, binaries->doubted.ticks, total.count,
			plural(total.count));
	if (binaries->are_regions_wanted && !binaries->are_regions_used)
		report_add(binaries->report, STATUS_OK,
			"%s: is not of the process that wrote the log", binaries->regions_path);
	/* A few ticks are always in stubs that V8 does not log. */
	if (binaries->unlisted_ticks > max_u64(total.count / UNLISTED_SHARE, UNLISTED_LEAST))
		sym_warn_unnamed(binaries->report,
			"some code is not in the log; if it is an add-on's, give -S a copy of /proc/PID/maps",
			binaries->unlisted_ticks, total);
}

void
v8_binaries_free(struct v8_binaries *binaries, uint64_t tick_count)
{
	const struct sym_total total = { tick_count, "tick", "symbol" };

	sym_resolver_warn(binaries->resolver, total);
	warn_of_doubts(binaries, total);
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
	free(binaries->regions.at);
}

static void
add_region(void *argument, const struct sym_region *region)
{
	struct v8_binaries *const binaries = argument;

	if (region->perms[2] == 'x' && region->file_offset <= region->start)
		vec_push(&binaries->regions, *region)->name = names_intern(
			&binaries->paths, region->name);
}

static bool
add_regions(struct v8_binaries *binaries, const char *path, struct text maps)
{
	binaries->regions_path = path;
	return sym_proc_maps_read(
		maps, (struct sym_origin){ path, 1, binaries->report }, add_region, binaries);
}

static bool
add_symbols(struct v8_binaries *binaries, struct text library, const char *path)
{
	struct sym_module *const module = sym_resolver_read(binaries->resolver, path, 0);

	if (module != nullptr)
		vec_push(&binaries->maps, (struct v8_given_map){ library, module, false });
	return module != nullptr;
}

static bool
add_map(struct v8_binaries *binaries, struct text argument)
{
	struct text rest = names_intern(&binaries->paths, argument);
	struct text library = text_of("");
	struct cursor cursor = {};
	struct stat info;

	if (text_has(rest, '=') && access(rest.bytes, F_OK) != 0)
		(void)text_split(&rest, '=', &library);
	/* A pipe can be read only once, so it is taken for symbols. */
	if (stat(rest.bytes, &info) != 0 || !S_ISREG(info.st_mode))
		return add_symbols(binaries, library, rest.bytes);
	if (!cursor_open(&cursor, rest.bytes, binaries->report))
		return false;

	const size_t length = cursor_fill(&cursor, MAGIC_WINDOW);
	const struct text start = { (const char *)cursor.at, length };
	bool is_read = true;

	if (v8_source_map_recognises(start))
		v8_scripts_give_map(binaries->sources, library, rest.bytes);
	else if (sym_proc_maps_recognises(start))
		is_read = add_regions(binaries, rest.bytes, v8_read_whole(&cursor));
	else
		is_read = add_symbols(binaries, library, rest.bytes);
	cursor_close(&cursor);
	return is_read;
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
	const struct v8_logged_library *const all[], size_t count,
	const struct v8_builtin_samples *builtins)
{
	if (map->library.length > 0)
		return text_equal(map->library, logged->path) ||
			text_equal(map->library, v8_path_base(logged->path));
	if (is_named_after(map, logged))
		return true;
	for (size_t i = 0; i < count; i++)
		if (is_named_after(map, all[i]))
			return false;
	/* Many small libraries have one size, so that alone does not choose among them. */
	return (v8_fits_segments(map->module->table, logged) &&
		       v8_check_builtins(map->module, builtins) == V8_AGREES) ||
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

static bool
is_newer_than_log(const struct v8_binaries *binaries, const struct sym_module *module)
{
	struct stat info;

	return stat(module->path, &info) == 0 && v8_written_at(&info) > binaries->log_time;
}

static struct v8_binding
bind_logged_file(struct v8_binaries *binaries, const struct v8_logged_library *logged,
	const struct v8_builtin_samples *builtins)
{
	struct sym_module *const module = sym_resolver_find(binaries->resolver, logged->path);

	if (sym_module_table(module) == nullptr)
		return (struct v8_binding){ .unnamed_ticks = &module->unresolved[SYM_UNUSABLE] };

	struct v8_binding binding = bind_map(module, logged);
	const enum v8_verdict verdict = binding.module != nullptr ?
		v8_check_builtins(module, builtins) :
		V8_DIFFERS;

	if (verdict == V8_DIFFERS)
		return (struct v8_binding){ .unnamed_ticks = &module->unresolved[SYM_DIFFERS] };
	/* Under a root it is a copy, and copying gives a file a new time. */
	if (verdict == V8_CANNOT_TELL && is_newer_than_log(binaries, module))
		binding.doubt = binaries->has_root ? &binaries->doubted : &binaries->withheld;
	return binding;
}

void
v8_binaries_reject(struct v8_binaries *binaries, struct v8_binding *binding, uint64_t named_ticks)
{
	if (named_ticks > 0)
		report_add(binaries->report, STATUS_DAMAGED,
			"%s: turned out not to be the code that ran; the symbols of its first %" PRIu64
			" tick%s are in doubt",
			binding->module->path, named_ticks, plural(named_ticks));
	*binding =
		(struct v8_binding){ .unnamed_ticks = &binding->module->unresolved[SYM_DIFFERS] };
}

struct v8_binding
v8_binaries_bind(struct v8_binaries *binaries, const struct v8_logged_library *logged,
	const struct v8_logged_library *const all[], size_t count,
	const struct v8_builtin_samples *builtins)
{
	for (size_t i = 0; i < binaries->maps.count; i++) {
		struct v8_given_map *const map = &binaries->maps.at[i];

		if (!serves(map, logged, all, count, builtins) ||
			v8_check_builtins(map->module, builtins) == V8_DIFFERS)
			continue;

		const struct v8_binding binding = bind_map(map->module, logged);

		map->is_used |= binding.module != nullptr;
		if (binding.module != nullptr)
			return binding;
	}
	return is_file(logged->path) ? bind_logged_file(binaries, logged, builtins) :
				       (struct v8_binding){};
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
v8_binaries_find_absolute(struct v8_binaries *binaries, uint64_t address, bool has_libraries,
	struct sym_location *location)
{
	/* Beside libraries, a low address in a map may be an offset into one of them. */
	if (has_libraries && address <= UINT32_MAX)
		return nullptr;
	for (size_t i = 0; i < binaries->maps.count; i++) {
		*location = sym_locate_one(binaries->maps.at[i].module, 0, address);
		if (location->table != nullptr) {
			binaries->maps.at[i].is_used = true;
			return &binaries->maps.at[i];
		}
	}
	return nullptr;
}
