/* Sections are split into inputs and the gaps between them, and inputs into symbols. */
#include "sym/image/runs.h"

#include "base/sort.h"
#include "sym/formats/sections.h"
#include "sym/lines.h"

/* A larger gap in memory that is not stored is there on purpose, however its end is aligned. */
static constexpr uint64_t PADDING_LIMIT = 256;

struct walk {
	struct sym_table *table;
	sym_run_visitor *visit;
	void *argument;
	const struct sym_section *section;
	uint64_t ram_until; /* overlays take RAM only once */
};

struct sym_table *
sym_open_image(const char *path, const struct sym_options *options, struct report *report)
{
	struct sym_options with_image = *options;

	with_image.flags |= SYM_IMAGE;

	struct sym_table *const table = sym_open(path, &with_image, report);

	if (table == nullptr)
		return nullptr;
	if (table->image.sections.count == 0) {
		report_add(report, STATUS_FAILED,
			"%s: tells no sizes; give the ELF file, a whole map, or a list by nm -S",
			path);
		sym_close(table);
		return nullptr;
	}
	if (table->image.has_only_symbols)
		report_add(report, STATUS_OK,
			"%s: has no sections, so the bytes outside its sized symbols are in no row",
			path);
	return table;
}

static struct text
label_of(enum sym_content content)
{
	static const struct text labels[] = {
		[SYM_UNTOLD] = {},
		[SYM_LITERALS] = TEXT_LITERAL("[literals]"),
		[SYM_PADDING] = TEXT_LITERAL("[padding]"),
		[SYM_RESERVED] = TEXT_LITERAL("[reserved]"),
		[SYM_INITIALISERS] = TEXT_LITERAL("[initialisers]"),
	};

	return labels[content];
}

static struct text
file_of(const struct walk *walk, const struct sym_input *run)
{
	struct sym_table *const linked = walk->table->image.linked;
	struct sym_table *const table = linked != nullptr ? linked : walk->table;
	const uint64_t address = run->range.from;

	if (run->content == SYM_PADDING)
		return text_of("");
	if (table->sources == nullptr || walk->section->is_apart ||
		range_map_find(&table->doubts.ranges, address) == SYM_OVERLAID)
		return (struct text){};

	const struct sym_variable *const variables = table->image.variables.at;
	const size_t above = sorted_above(
		variables, table->image.variables.count, sizeof(*variables), address);

	if (above > 0 && variables[above - 1].address == address)
		return sym_file_name(table, variables[above - 1].file);

	uint32_t file = sym_find_line(table, address).file;

	/* A function may start with an inlined call, whose lines are another file's. */
	for (uint32_t id = sym_find_inline(table, address); id != SYM_NONE;
		id = sym_get_inline(table, id).caller)
		file = sym_get_inline(table, id).call.file;
	return sym_file_name(table, file);
}

/* The input's range is that of the run, and its owner is the run's symbol, if any. */
static void
emit(const struct walk *walk, const struct sym_input *run)
{
	const struct sym_section *const section = walk->section;
	const struct range range = run->range;
	const unsigned shift = walk->table->facts.word_shift;
	const uint64_t size = (range.to - range.from) << shift;
	const uint64_t ram_from = section->is_apart || walk->table->image.has_pages ?
		range.from :
		min_u64(max_u64(range.from, walk->ram_until), range.to);
	const bool is_named = run->owner.length > 0 &&
		!(run->content == SYM_LITERALS && text_starts(run->owner, "."));

	walk->visit(walk->argument,
		&(struct sym_run){
			.start = section->is_unknown ? NUMBER_UNKNOWN : range.from,
			.load_address = section->load_address >= NUMBER_NONE ?
				section->load_address :
				section->load_address + (range.from - section->range.from),
			.size = size,
			.flash = section->in_flash ? size : 0,
			.ram = section->in_ram ? (range.to - ram_from) << shift : 0,
			.region = section->region,
			.section = section->name,
			.archive = run->object.length > 0 ? run->archive : run->object,
			.object = run->object,
			.file = file_of(walk, run),
			.symbol = is_named ? sym_readable(walk->table, run->owner) :
					     label_of(run->content),
			.raw_name = is_named ? run->owner : label_of(run->content),
		});
}

/* Whether aligning what follows a range explains it. */
static bool
is_alignment(struct range range, uint64_t alignment)
{
	return range.to - range.from < min_u64(range.to & -range.to, alignment);
}

/* Text with NULs between its strings. A few other bytes may be constants among them. */
static bool
is_text(struct text bytes)
{
	size_t letters = 0;
	size_t others = 0;

	for (size_t i = 0; i < bytes.length; i++) {
		const uint8_t byte = (uint8_t)bytes.bytes[i];
		const bool is_letter = (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t';

		letters += is_letter;
		others += !is_letter && byte != 0;
	}
	return letters > 8 * others && 2 * letters > bytes.length && letters > 1;
}

/* In an ELF file, the bytes themselves tell what no symbol does. */
static enum sym_content
content_of(const struct sym_section *section, struct range range, bool follows_symbol)
{
	const struct text bytes = section->bytes.length == 0 ?
		text_of("") :
		(struct text){ section->bytes.bytes + (range.from - section->range.from),
			(size_t)(range.to - range.from) };
	bool is_zero = true;

	for (size_t i = 0; is_zero && i < bytes.length; i++)
		is_zero = bytes.bytes[i] == 0;
	if (is_zero && follows_symbol && is_alignment(range, section->alignment))
		return SYM_PADDING;
	if (section->name.bytes == nullptr)
		return SYM_UNTOLD;
	return section_holds_literals(section->name) ||
			(!text_starts(section->name, ".dyn") &&
				!text_is(section->name, ".interp") && is_text(bytes)) ?
		SYM_LITERALS :
		SYM_UNTOLD;
}

/* The end of the stretch from an address on that a map gives one value. */
static uint64_t
end_of_stretch(const struct range_map *map, uint64_t address)
{
	const size_t next = sorted_above(map->starts, map->count, sizeof(*map->starts), address);

	return next < map->count ? map->starts[next] : UINT64_MAX;
}

/* Narrow a run to the symbol at its start, or to the bytes before the next. */
static void
take_symbol(const struct walk *walk, struct sym_input *run)
{
	struct sym_table *const table = walk->table;
	const uint64_t start = run->range.from;

	if (walk->section->is_apart || range_map_find(&table->doubts.ranges, start) == SYM_OVERLAID)
		return;
	run->range.to = min_u64(run->range.to, end_of_stretch(&table->ranges, start));

	const uint32_t id = range_map_find(&table->ranges, start);

	if (id == SYM_NONE)
		return;

	const struct sym_symbol symbol = sym_get(table, id);
	const bool is_section = sym_entry_of(table, id)->is_last_resort &&
		text_equal(symbol.raw_name, walk->section->name);
	/* A mark such as __bss_start does not own the bytes after the variable that it shares. */
	const bool is_mark = sym_entry_of(table, id)->reach == SYM_LABEL && start > symbol.start &&
		range_map_find(&table->ranges, symbol.start) != id;

	if (symbol.raw_name.length > 0 && !is_section && !is_mark)
		run->owner = symbol.raw_name;
	if (run->object.bytes == nullptr && symbol.object.length > 0)
		sym_input_set_file(run, symbol.object);
}

static void
split_input(const struct walk *walk, struct sym_input input)
{
	const uint64_t end = input.range.to;
	bool follows_symbol = false;

	while (input.range.from < end) {
		struct sym_input run = input;

		if (input.content != SYM_INITIALISERS && input.content != SYM_PADDING)
			take_symbol(walk, &run);
		if (run.owner.length == 0 && run.content == SYM_UNTOLD)
			run.content = content_of(walk->section, run.range, follows_symbol);
		if (run.content == SYM_PADDING)
			run.object = text_of("");
		emit(walk, &run);
		follows_symbol = run.owner.length > 0;
		/* A function's pool of constants is outside its size, but in its own section. */
		if (input.owner.length > 0)
			input.owner = run.owner;
		input.range.from = run.range.to;
	}
}

static void
add_gap(const struct walk *walk, struct range range)
{
	const struct sym_section *const section = walk->section;
	const bool is_padding = is_alignment(range, section->in_flash ? UINT64_MAX : PADDING_LIMIT);

	if (range.from < range.to)
		emit(walk,
			&(struct sym_input){ .range = range,
				.object = text_of(""),
				.content = is_padding ? SYM_PADDING : SYM_RESERVED });
}

static void
split_section(const struct walk *walk, struct range left, bool may_lack_inputs)
{
	const struct sym_section *const section = walk->section;
	const struct sym_input *const inputs = walk->table->image.inputs.at;
	const size_t end = section->first_input + section->input_count;

	for (size_t i = section->first_input; i < end; i++) {
		struct sym_input input = inputs[i];

		/* GNU ld lists strings that it has merged away at their old size. */
		if (i + 1 < end && inputs[i + 1].range.from >= input.range.from)
			input.range.to = min_u64(input.range.to, inputs[i + 1].range.from);
		input.range = (struct range){ max_u64(input.range.from, left.from),
			min_u64(input.range.to, left.to) };
		if (input.range.from >= input.range.to)
			continue;
		add_gap(walk, (struct range){ left.from, input.range.from });
		split_input(walk, input);
		left.from = input.range.to;
	}
	if (may_lack_inputs || (section->input_count == 0 && section->in_flash))
		split_input(walk, (struct sym_input){ .range = left });
	else
		add_gap(walk, left);
}

void
sym_visit_runs(struct sym_table *table, sym_run_visitor *visit, void *argument)
{
	const struct sym_image *const image = &table->image;
	AUTO_FREE uint32_t *const order = sort_order(
		image->sections.at, image->sections.count, sizeof(*image->sections.at));
	struct walk walk = { .table = table, .visit = visit, .argument = argument };
	uint64_t done = 0;

	sym_sort(table);
	for (size_t i = 0; i < image->sections.count; i++) {
		walk.section = &image->sections.at[order[i]];

		struct range range = walk.section->range;

		if (image->has_only_symbols && !walk.section->is_apart)
			range.from = min_u64(max_u64(range.from, done), range.to);
		split_section(&walk, range,
			image->inputs.count == 0 ||
				(image->is_cut && order[i] == image->sections.count - 1));
		if (!walk.section->is_apart)
			done = max_u64(done, range.to);
		if (walk.section->in_ram && !walk.section->is_apart)
			walk.ram_until = max_u64(walk.ram_until, range.to);
	}
}
