#include "sym/formats/elf/dwarf/lines.h"

#include <dwarf.h>

#include "sym/line_table.h"

struct machine {
	const struct dwarf_lines *lines;
	struct elf_bytes rest;
	uint64_t address;
	uint32_t file;
	uint32_t line;

	VEC(struct dwarf_row) rows; /* of this sequence; the next row will end the last */
	dwarf_sequence_visitor *visit;
	void *argument;
};

/* Before version 5, directory 0 is that of the compilation, and there is no file 0. */
static void
read_old_paths(struct dwarf_lines *lines, struct elf_bytes *header, const struct dwarf_entry *root)
{
	struct dwarf_path path = { .name = { .string = "", .form = DW_FORM_string } };

	if (dwarf_has(root, AT_COMP_DIR))
		path.name = root->values[AT_COMP_DIR];
	vec_push(&lines->directories, path);
	vec_push(&lines->files, (struct dwarf_path){});
	path.name.form = DW_FORM_string;
	for (struct text name; (name = bytes_string(header)).length > 0;) {
		path.name.string = name.bytes;
		vec_push(&lines->directories, path);
	}
	for (struct text name; (name = bytes_string(header)).length > 0;) {
		path.name.string = name.bytes;
		path.directory = bytes_uleb128(header);
		(void)bytes_uleb128(header); /* its time */
		(void)bytes_uleb128(header); /* its size */
		vec_push(&lines->files, path);
	}
}

static void
read_paths(struct dwarf_lines *lines, struct elf_bytes *header, bool are_files)
{
	const unsigned field_count = bytes_byte(header);
	const struct elf_bytes format = *header;

	for (unsigned i = 0; i < 2 * field_count; i++)
		(void)bytes_uleb128(header);

	uint64_t left = bytes_uleb128(header);

	if (left > bytes_left(header))
		bytes_fail(header);
	for (; left > 0 && !header->has_failed; left--) {
		struct elf_bytes fields = format;
		struct dwarf_path path = {};

		for (unsigned i = 0; i < field_count; i++) {
			const uint64_t content = bytes_uleb128(&fields);
			const struct dwarf_value value = dwarf_read_value(
				header, (unsigned)bytes_uleb128(&fields), lines->sizes);

			if (content == DW_LNCT_path)
				path.name = value;
			else if (content == DW_LNCT_directory_index)
				path.directory = value.number;
		}
		if (are_files)
			vec_push(&lines->files, path);
		else
			vec_push(&lines->directories, path);
	}
}

bool
dwarf_lines_open(
	struct dwarf_lines *lines, const struct dwarf_unit *unit, const struct dwarf_entry *root)
{
	*lines = (struct dwarf_lines){ .unit = unit, .sizes = unit->sizes };
	if (!dwarf_has(root, AT_STMT_LIST))
		return false;

	struct elf_bytes section = dwarf_bytes(
		unit->file, DWARF_LINE, root->values[AT_STMT_LIST].number);
	struct elf_bytes program = bytes_record(&section, &lines->sizes.offset);
	const uint64_t version = bytes_number(&program, 2);

	(void)bytes_take(
		&program, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */

	struct elf_bytes header = bytes_part(&program, bytes_number(&program, lines->sizes.offset));

	lines->opcodes = program;
	lines->instruction_size = bytes_byte(&header);
	(void)bytes_take(&header, version >= 4 ? 2 : 1); /* operations in an instruction, is_stmt */
	lines->line_base = (int8_t)bytes_byte(&header);
	lines->line_range = bytes_byte(&header);
	lines->opcode_base = bytes_byte(&header);
	lines->operand_counts = bytes_take(&header, lines->opcode_base - UINT64_C(1));
	if (version >= 5) {
		read_paths(lines, &header, false);
		read_paths(lines, &header, true);
	} else {
		read_old_paths(lines, &header, root);
	}
	if (!header.has_failed && lines->line_range != 0 && version >= 2 && version <= 5)
		return true;
	dwarf_complain(unit->file, "a line program is damaged");
	lines->files.count = 0;
	return false;
}

void
dwarf_lines_close(struct dwarf_lines *lines)
{
	free(lines->directories.at);
	free(lines->files.at);
}

/* Firmware is often built on Windows. */
static bool
is_absolute(struct text path)
{
	return text_starts(path, "/") || text_starts(path, "\\") ||
		(path.length > 2 && path.bytes[1] == ':' &&
			text_has(text_of("/\\"), path.bytes[2]));
}

/* A file is relative to its directory, and that to directory 0. */
static bool
add_path(const struct dwarf_lines *lines, const struct dwarf_path *path, struct buffer *joined)
{
	const struct text name = dwarf_string(lines->unit, path->name);

	if (name.bytes == nullptr)
		return false;
	if (!is_absolute(name) && path != lines->directories.at) {
		const bool is_file = path >= lines->files.at &&
			path < lines->files.at + lines->files.count;
		const uint64_t parent = is_file ? path->directory : 0;

		if (parent >= lines->directories.count ||
			!add_path(lines, &lines->directories.at[parent], joined))
			return false;
	}
	if (joined->length > 0 && !text_ends(buffer_text(joined), "/"))
		buffer_add_byte(joined, '/');
	buffer_add(joined, name);
	return true;
}

uint32_t
dwarf_file_id(struct dwarf_lines *lines, uint64_t number)
{
	if (number >= lines->files.count)
		return 0;

	struct dwarf_path *const file = &lines->files.at[number];

	if (unlikely(file->id == 0)) {
		AUTO_BUFFER struct buffer path = {};

		if (add_path(lines, file, &path) && path.length > 0)
			file->id = sym_add_file(
				lines->unit->file->table->sources, buffer_text(&path));
	}
	return file->id;
}

static ALWAYS_INLINE void
add_row(struct machine *machine)
{
	/* Of several rows at one address, the last counts. */
	if (machine->rows.count > 0 &&
		machine->rows.at[machine->rows.count - 1].range.from >= machine->address)
		machine->rows.count--;
	if (machine->rows.count > 0)
		machine->rows.at[machine->rows.count - 1].range.to = machine->address;
	vec_push(&machine->rows,
		(struct dwarf_row){ { machine->address, 0 }, machine->file, machine->line });
}

static ALWAYS_INLINE void
begin_sequence(struct machine *machine)
{
	machine->rows.count = 0;
	machine->address = 0;
	machine->file = machine->line = 1;
}

static ALWAYS_INLINE void
run_extended(struct machine *machine)
{
	struct elf_bytes operation = bytes_part(&machine->rest, bytes_uleb128(&machine->rest));
	const uint8_t opcode = bytes_byte(&operation);

	if (opcode == DW_LNE_set_address) {
		machine->address = bytes_number(&operation, bytes_left(&operation));
	} else if (opcode == DW_LNE_end_sequence) {
		add_row(machine);
		if (machine->rows.count > 1)
			machine->visit(
				machine->argument, machine->rows.at, machine->rows.count - 1);
		begin_sequence(machine);
	}
}

static ALWAYS_INLINE void
advance_as_special(struct machine *machine, unsigned opcode)
{
	const struct dwarf_lines *const lines = machine->lines;

	machine->address += (opcode - lines->opcode_base) / lines->line_range *
		(uint64_t)lines->instruction_size;
}

static ALWAYS_INLINE void
run_standard(struct machine *machine, unsigned opcode)
{
	struct elf_bytes *const rest = &machine->rest;

	switch (opcode) {
	case DW_LNS_copy:
		add_row(machine);
		break;
	case DW_LNS_advance_pc:
		machine->address += bytes_uleb128(rest) * machine->lines->instruction_size;
		break;
	case DW_LNS_advance_line:
		machine->line += (uint32_t)bytes_leb128(rest, true);
		break;
	case DW_LNS_set_file:
		machine->file = (uint32_t)min_u64(bytes_uleb128(rest), UINT32_MAX);
		break;
	case DW_LNS_const_add_pc:
		advance_as_special(machine, UINT8_MAX);
		break;
	case DW_LNS_fixed_advance_pc:
		machine->address += bytes_number(rest, 2);
		break;
	default:
		for (uint8_t left = (uint8_t)machine->lines->operand_counts.bytes[opcode - 1];
			left > 0; left--)
			(void)bytes_uleb128(rest);
	}
}

void
dwarf_run_lines(const struct dwarf_lines *lines, dwarf_sequence_visitor *visit, void *argument)
{
	struct machine machine = {
		.lines = lines, .rest = lines->opcodes, .visit = visit, .argument = argument
	};

	begin_sequence(&machine);
	while (bytes_left(&machine.rest) > 0) {
		const unsigned opcode = bytes_byte(&machine.rest);

		if (opcode >= lines->opcode_base) {
			advance_as_special(&machine, opcode);
			machine.line += (uint32_t)lines->line_base +
				(opcode - lines->opcode_base) % lines->line_range;
			add_row(&machine);
		} else if (opcode == 0) {
			run_extended(&machine);
		} else {
			run_standard(&machine, opcode);
		}
	}
	free(machine.rows.at);
	if (machine.rest.has_failed)
		dwarf_complain(lines->unit->file, "a line program is damaged");
}
