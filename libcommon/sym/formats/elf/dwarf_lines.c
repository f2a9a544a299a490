/* Section 6.2 of the DWARF standard, versions 2 to 5. */
#include "sym/formats/elf/dwarf_lines.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/vec.h"

struct machine {
	struct text rest;
	bool is_big_endian;
	bool has_failed;

	/* From the header. */
	uint64_t instruction_size;
	int8_t line_base;
	uint8_t line_range;
	uint8_t opcode_base;
	struct text operand_counts;

	uint64_t address;
	uint64_t file;
	uint32_t line;

	VEC(struct dwarf_row) rows; /* of this sequence; the next row will end the last */
	dwarf_sequence_visitor *visit;
	void *argument;
};

/* After a failure, this and the next three give nothing. */
static struct text
take(struct machine *machine, uint64_t size)
{
	const struct text taken = { machine->rest.bytes,
		size <= machine->rest.length ? (size_t)size : 0 };

	machine->has_failed |= taken.length != size;
	machine->rest = text_after(
		machine->rest, machine->has_failed ? machine->rest.length : taken.length);
	return taken;
}

static uint64_t
take_number(struct machine *machine, uint64_t size)
{
	const struct text bytes = take(machine, size);
	uint64_t number = 0;

	for (size_t i = 0; i < bytes.length; i++)
		number = number << 8 |
			(uint8_t)bytes.bytes[machine->is_big_endian ? i : bytes.length - 1 - i];
	return number;
}

static uint64_t
take_leb128(struct machine *machine, bool is_signed)
{
	uint64_t number = 0;
	uint64_t byte = 0x80;
	unsigned shift = 0;

	for (; byte & 0x80; shift += shift < 64 ? 7 : 0) {
		byte = take_number(machine, 1);
		number |= shift < 64 ? (byte & 0x7f) << shift : 0;
	}
	return is_signed && shift < 64 && (byte & 0x40) ? number | UINT64_MAX << shift : number;
}

/* Leaves the opcodes in rest. The tables of directories and files are left to libdw. */
static void
read_header(struct machine *machine)
{
	const uint64_t short_length = take_number(machine, 4);
	const bool is_64_bit = short_length == UINT32_MAX;

	machine->rest = take(machine, is_64_bit ? take_number(machine, 8) : short_length);

	const uint64_t version = take_number(machine, 2);

	(void)take(machine, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */

	const struct text header = take(machine, take_number(machine, is_64_bit ? 8 : 4));
	const struct text opcodes = machine->rest;

	machine->rest = header;
	machine->instruction_size = take_number(machine, 1);
	(void)take(machine, version >= 4 ? 2 : 1); /* operations in an instruction, and is_stmt */
	machine->line_base = (int8_t)take_number(machine, 1);
	machine->line_range = (uint8_t)take_number(machine, 1);
	machine->opcode_base = (uint8_t)take_number(machine, 1);
	machine->operand_counts = take(machine, machine->opcode_base - UINT64_C(1));
	machine->has_failed |= machine->line_range == 0 || version < 2 || version > 5;
	machine->rest = opcodes;
}

static void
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

static void
begin_sequence(struct machine *machine)
{
	machine->rows.count = 0;
	machine->address = 0;
	machine->file = machine->line = 1;
}

static void
run_extended(struct machine *machine)
{
	const uint64_t size = take_leb128(machine, false);
	const uint64_t opcode = size > 0 ? take_number(machine, 1) : 0;
	const uint64_t operand = take_number(machine, size > 0 ? size - 1 : 0);

	if (opcode == DW_LNE_set_address) {
		machine->address = operand;
	} else if (opcode == DW_LNE_end_sequence) {
		add_row(machine);
		if (machine->rows.count > 1)
			machine->visit(
				machine->argument, machine->rows.at, machine->rows.count - 1);
		begin_sequence(machine);
	}
}

static void
advance_as_special(struct machine *machine, unsigned opcode)
{
	machine->address += (opcode - machine->opcode_base) / machine->line_range *
		machine->instruction_size;
}

static void
run_standard(struct machine *machine, unsigned opcode)
{
	switch (opcode) {
	case DW_LNS_copy:
		add_row(machine);
		break;
	case DW_LNS_advance_pc:
		machine->address += take_leb128(machine, false) * machine->instruction_size;
		break;
	case DW_LNS_advance_line:
		machine->line += (uint32_t)take_leb128(machine, true);
		break;
	case DW_LNS_set_file:
		machine->file = take_leb128(machine, false);
		break;
	case DW_LNS_const_add_pc:
		advance_as_special(machine, UINT8_MAX);
		break;
	case DW_LNS_fixed_advance_pc:
		machine->address += take_number(machine, 2);
		break;
	default:
		for (uint8_t left = (uint8_t)machine->operand_counts.bytes[opcode - 1]; left > 0;
			left--)
			(void)take_leb128(machine, false);
	}
}

bool
dwarf_run_lines(
	struct text program, bool is_big_endian, dwarf_sequence_visitor *visit, void *argument)
{
	struct machine machine = { .rest = program,
		.is_big_endian = is_big_endian,
		.visit = visit,
		.argument = argument };

	read_header(&machine);
	begin_sequence(&machine);
	while (machine.rest.length > 0 && !machine.has_failed) {
		const unsigned opcode = (unsigned)take_number(&machine, 1);

		if (opcode >= machine.opcode_base) {
			advance_as_special(&machine, opcode);
			machine.line += (uint32_t)machine.line_base +
				(opcode - machine.opcode_base) % machine.line_range;
			add_row(&machine);
		} else if (opcode == 0) {
			run_extended(&machine);
		} else {
			run_standard(&machine, opcode);
		}
	}
	free(machine.rows.at);
	return !machine.has_failed;
}
