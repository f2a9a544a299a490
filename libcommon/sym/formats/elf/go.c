/* The layouts are those of pcHeader, moduledata, _func and inlinedCall in Go's runtime. */
#include "sym/formats/elf/go.h"

#include "sym/formats/elf/bytes.h"
#include "sym/formats/format.h"
#include "sym/line_table.h"

constexpr uint32_t MAGIC_1_18 = 0xfffffff0;
constexpr uint32_t MAGIC_1_20 = 0xfffffff1;
constexpr uint32_t INLINE_INDEXES = 2; /* among a function's tables by address */
constexpr uint32_t INLINE_TREE = 3;    /* among its other data */
constexpr size_t TREES_CHECKED = 32;
constexpr size_t NESTING_LIMIT = 1000;

/* Words of the module's record. Releases move the base of the functions' data about. */
enum {
	MODULE_NAMES = 1,
	MODULE_END = 21,
	MODULE_TEXT = 22,
	MODULE_DATA_FROM = 38,
	MODULE_WORDS = 48
};

enum part { NAMES, UNITS, FILES, VALUES, FUNCTIONS, PART_COUNT };

struct elf_go {
	struct sym_table *table;
	const struct elf_file *file;
	bool is_big_endian, is_1_18;
	uint8_t instruction_size, pointer_size;
	uint64_t address; /* of the header */
	uint64_t count;   /* of functions */
	uint64_t names_offset;
	struct text parts[PART_COUNT];
	uint64_t module[MODULE_WORDS];
	struct text trees; /* NULL bytes if they were not found */
};

struct function {
	struct range range;
	struct text name;
	uint64_t stack_sizes, files, lines, inline_indexes; /* offsets of tables by address, or 0 */
	uint64_t unit;
	uint64_t tree; /* UINT32_MAX if it has none */
};

/* A pass over a table by address: each value holds for a range. */
struct run {
	struct elf_bytes rest;
	struct range range;
	uint32_t value;
	uint8_t instruction_size;
	bool has_begun;
};

static struct elf_bytes
bytes_in(const struct elf_go *go, struct text text, uint64_t offset)
{
	return bytes_from(text, offset, go->is_big_endian);
}

static uint64_t
number_in(const struct elf_go *go, struct text text, uint64_t offset)
{
	struct elf_bytes bytes = bytes_in(go, text, offset);

	return bytes_number(&bytes, 4);
}

static struct text
string_in(const struct elf_go *go, enum part part, uint64_t offset)
{
	struct elf_bytes bytes = bytes_in(go, go->parts[part], offset);

	return bytes_string(&bytes);
}

static uint64_t
start_of(const struct elf_go *go, uint64_t index)
{
	return go->module[MODULE_TEXT] + number_in(go, go->parts[FUNCTIONS], 8 * index);
}

static struct function
read_function(const struct elf_go *go, uint64_t index)
{
	const struct text part = go->parts[FUNCTIONS];
	struct elf_bytes bytes = bytes_in(go, part, number_in(go, part, 8 * index + 4) + 4);
	struct function function = { { start_of(go, index), start_of(go, index + 1) },
		string_in(go, NAMES, bytes_number(&bytes, 4)), .tree = UINT32_MAX };

	(void)bytes_take(&bytes, 8);
	function.stack_sizes = bytes_number(&bytes, 4);
	function.files = bytes_number(&bytes, 4);
	function.lines = bytes_number(&bytes, 4);

	const uint64_t table_count = bytes_number(&bytes, 4);

	function.unit = bytes_number(&bytes, 4);
	(void)bytes_take(&bytes, go->is_1_18 ? 3 : 7);

	const uint8_t data_count = bytes_byte(&bytes);

	function.inline_indexes = number_in(
		go, bytes_take(&bytes, 4 * table_count), 4 * (uint64_t)INLINE_INDEXES);
	if (data_count > INLINE_TREE)
		function.tree = number_in(go, bytes_take(&bytes, 4 * (uint64_t)data_count),
			4 * (uint64_t)INLINE_TREE);
	return function;
}

static struct run
begin_run(const struct elf_go *go, const struct function *function, uint64_t offset)
{
	return (struct run){ .rest = bytes_in(
				     go, go->parts[VALUES], offset > 0 ? offset : UINT64_MAX),
		.range.to = function->range.from,
		.value = UINT32_MAX,
		.instruction_size = go->instruction_size };
}

/* Each step is a change of the value, with its sign in bit 0, and a length. */
static bool
next_in_run(struct run *run)
{
	const uint32_t change = (uint32_t)bytes_uleb128(&run->rest);

	if (change == 0 && run->has_begun)
		bytes_fail(&run->rest);
	if (run->rest.has_failed)
		return false;
	run->has_begun = true;
	run->value += -(change & 1) ^ change >> 1;
	run->range.from = run->range.to;
	run->range.to += (uint32_t)bytes_uleb128(&run->rest) * (uint64_t)run->instruction_size;
	return true;
}

/* Move on to an address. Returns UINT32_MAX if the table ends before it. */
static uint32_t
run_to(struct run *run, uint64_t address)
{
	while (run->range.to <= address)
		if (!next_in_run(run))
			return UINT32_MAX;
	return run->value;
}

static uint32_t
value_at(const struct elf_go *go, const struct function *function, uint64_t table, uint64_t address)
{
	struct run run = begin_run(go, function, table);

	return run_to(&run, address);
}

/* The stack's size is known for all of a function, and not for the padding after it. */
void
elf_go_add_functions(const struct elf_go *go)
{
	for (uint64_t i = 0; i < go->count; i++) {
		const struct function function = read_function(go, i);
		struct run run = begin_run(go, &function, function.stack_sizes);
		const uint64_t end = run_to(&run, function.range.to - 1) == UINT32_MAX &&
				run.has_begun ?
			run.range.to :
			function.range.to;

		if (function.name.length == 0 || function.range.from >= end)
			continue;

		struct sym_entry *const entry = sym_add(
			go->table, function.range.from, end, SYM_ELF_CODE, function.name);

		entry->is_code = entry->is_function = true;
	}
}

static uint32_t
file_id(const struct elf_go *go, const struct function *function, uint32_t number)
{
	struct elf_bytes item = bytes_in(go, go->parts[UNITS], 4 * (function->unit + number));
	const struct text path = string_in(go, FILES, bytes_number(&item, 4));

	return !item.has_failed && path.length > 0 ? sym_add_file(go->table->sources, path) : 0;
}

static void
add_lines(const struct elf_go *go, const struct function *function)
{
	struct run files = begin_run(go, function, function->files);
	struct run lines = begin_run(go, function, function->lines);

	for (uint64_t at = function->range.from, end; at < function->range.to; at = end) {
		const uint32_t file = run_to(&files, at);
		const uint32_t line = run_to(&lines, at);

		if (file == UINT32_MAX || line == UINT32_MAX)
			break;
		end = min_u64(files.range.to, lines.range.to);
		sym_add_line(go->table->sources, (struct range){ at, end },
			(struct sym_line){ file_id(go, function, file), line });
	}
}

/* A call's name, and an address whose line is that of the call. Empty if they make no sense. */
static struct text
read_call(const struct elf_go *go, const struct function *function, uint32_t index, uint64_t *site)
{
	struct elf_bytes bytes = bytes_in(go, go->trees,
		function->tree +
			(go->is_1_18 ? index * UINT64_C(20) + 12 : index * UINT64_C(16) + 4));
	const uint64_t name = bytes_number(&bytes, 4);

	*site = function->range.from + bytes_number(&bytes, 4);

	/* The first name may be a function's, but a record of zeros is no call. */
	if (bytes.has_failed || !range_holds(function->range, *site) ||
		name >= go->parts[NAMES].length ||
		(name > 0 ? go->parts[NAMES].bytes[name - 1] != '\0' :
			    *site == function->range.from))
		return (struct text){};
	return string_in(go, NAMES, name);
}

/* A caller comes before its calls in the tree. Returns SYM_NONE if the call cannot be told. */
static uint32_t
add_call(const struct elf_go *go, const struct function *function, uint32_t index, size_t depth)
{
	uint64_t site;
	const struct text name = read_call(go, function, index, &site);

	if (name.length == 0 || depth > NESTING_LIMIT)
		return SYM_NONE;

	const uint32_t outer = value_at(go, function, function->inline_indexes, site);
	const uint32_t caller = outer < index ? add_call(go, function, outer, depth + 1) : SYM_NONE;
	const struct sym_line line = {
		file_id(go, function, value_at(go, function, function->files, site)),
		value_at(go, function, function->lines, site),
	};

	if (caller == SYM_NONE && outer != UINT32_MAX)
		return SYM_NONE;
	return sym_add_inline(go->table->sources, (struct sym_inline){ name, line, caller });
}

static void
add_calls(const struct elf_go *go, const struct function *function)
{
	struct run run = begin_run(go, function, function->inline_indexes);

	while (run.range.to < function->range.to && next_in_run(&run)) {
		if (run.value == UINT32_MAX)
			continue;

		const uint32_t id = add_call(go, function, run.value, 0);

		if (id != SYM_NONE)
			sym_add_inline_range(go->table->sources, run.range, id, 0);
		else
			sym_add_unknown_inline(go->table->sources, run.range);
	}
}

static void
read_unit(void *argument, uint32_t number, bool wants_inlines)
{
	const struct function function = read_function(argument, number);

	(wants_inlines ? add_calls : add_lines)(argument, &function);
}

static bool
trees_make_sense(const struct elf_go *go)
{
	size_t checked = 0;
	uint64_t site;

	for (uint64_t i = 0; i < go->count && checked < TREES_CHECKED; i++) {
		const struct function function = read_function(go, i);

		if (function.tree == UINT32_MAX)
			continue;
		if (read_call(go, &function, 0, &site).length == 0)
			return false;
		checked++;
	}
	return true;
}

static void
find_trees(struct elf_go *go)
{
	for (size_t i = MODULE_DATA_FROM; i < MODULE_WORDS; i++) {
		go->trees = elf_file_content_at(go->file, go->module[i]);
		if (trees_make_sense(go))
			return;
	}
	go->trees = (struct text){};
}

void
elf_go_add_lines(struct elf_go *go)
{
	static const struct sym_unit_reader reader = { .read = read_unit };

	find_trees(go);
	for (uint32_t i = 0; i < go->count; i++)
		sym_add_unit_range(go->table->sources,
			(struct range){ start_of(go, i), start_of(go, i + UINT64_C(1)) }, i, 0);
	sym_set_unit_reader(go->table->sources, &reader, go, go->count);
}

static bool
read_header(struct elf_go *go, struct text content)
{
	struct elf_bytes bytes = bytes_in(go, content, 0);
	const uint64_t magic = bytes_number(&bytes, 4);

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || bytes_number(&bytes, 2) != 0)
		return false;
	go->is_1_18 = magic == MAGIC_1_18;
	go->instruction_size = bytes_byte(&bytes);
	if (bytes_byte(&bytes) != go->pointer_size)
		return false;
	go->count = bytes_number(&bytes, go->pointer_size);
	(void)bytes_take(&bytes, 2 * (uint64_t)go->pointer_size);
	for (enum part part = 0; part < PART_COUNT; part++) {
		const uint64_t offset = bytes_number(&bytes, go->pointer_size);

		go->parts[part] = text_after(content, min_u64(offset, content.length));
	}
	go->names_offset = content.length - go->parts[NAMES].length;
	return go->count < min_u64(go->parts[FUNCTIONS].length / 8, UINT32_MAX);
}

/* Before Go 1.26, another linker may have merged the table into a section of its own. */
static bool
find_header(struct elf_go *go)
{
	static const char *const names[] = { ".gopclntab", ".data.rel.ro.gopclntab",
		".data.rel.ro" };
	GElf_Shdr header;

	for (size_t i = 0; i < countof(names); i++) {
		const struct text content = elf_file_content(
			go->file, elf_file_section_named(go->file, names[i], &header), &header);

		for (size_t at = 0; at < content.length; at += go->pointer_size)
			if (read_header(go, text_after(content, at))) {
				go->address = header.sh_addr + at;
				return true;
			}
	}
	return false;
}

/* Some linkers leave a pointer only in its relocation. */
static bool
read_module(struct elf_go *go, Elf_Data *relocations, uint64_t address)
{
	struct elf_bytes bytes = bytes_in(go, elf_file_content_at(go->file, address), 0);
	GElf_Rela item;

	for (size_t i = 0; i < MODULE_WORDS; i++)
		go->module[i] = bytes_number(&bytes, go->pointer_size);
	for (int i = 0; gelf_getrela(relocations, i, &item) != nullptr; i++)
		if ((item.r_offset - address) / go->pointer_size < MODULE_WORDS &&
			GELF_R_SYM(item.r_info) == 0)
			go->module[(item.r_offset - address) / go->pointer_size] =
				(uint64_t)item.r_addend;
	return go->module[MODULE_NAMES] == go->address + go->names_offset &&
		go->module[MODULE_END] == start_of(go, go->count);
}

/* The module's record starts with a pointer to the header, and tells where the code is. */
static bool
find_module(struct elf_go *go)
{
	GElf_Shdr header = {};
	Elf_Data *const relocations = elf_getdata(
		elf_file_section_of_type(go->file, SHT_RELA, &header), nullptr);
	Elf_Scn *const own = elf_file_section_named(go->file, ".go.module", &header);
	struct elf_bytes words = elf_file_bytes(go->file,
		own != nullptr ? own : elf_file_section_named(go->file, ".noptrdata", &header),
		&header);
	GElf_Rela item;

	for (uint64_t at = header.sh_addr; bytes_left(&words) > 0; at += go->pointer_size)
		if (bytes_number(&words, go->pointer_size) == go->address &&
			read_module(go, relocations, at))
			return true;
	for (int i = 0; gelf_getrela(relocations, i, &item) != nullptr; i++)
		if ((uint64_t)item.r_addend == go->address &&
			read_module(go, relocations, item.r_offset))
			return true;
	return false;
}

struct elf_go *
elf_go_open(struct sym_table *table, const struct elf_file *file)
{
	GElf_Shdr header;

	if (elf_file_section_named(file, ".noptrdata", &header) == nullptr)
		return nullptr;

	struct elf_go *const go = arena_allocate(&table->arena, sizeof(*go));

	*go = (struct elf_go){ .table = table,
		.file = file,
		.is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB,
		.pointer_size = gelf_getclass(file->elf) == ELFCLASS32 ? 4 : 8 };
	return find_header(go) && find_module(go) ? go : nullptr;
}
