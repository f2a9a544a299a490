#include "qtrace/code_check.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/records.h"

struct qt_witness {
	struct qt_trace *trace;
	struct report
		unheard; /* what is wrong with the code is for the tools that need it to say */
	bool lacks_code;
};

struct qt_witness *
qt_witness_open(const struct qt_trace *trace)
{
	struct qt_witness *const witness = allocate(1, sizeof(*witness));

	witness->trace = qt_reopen(trace, &witness->unheard);
	witness->lacks_code = witness->trace == nullptr;
	return witness;
}

void
qt_witness_close(struct qt_witness *witness)
{
	qt_close(witness->trace);
	report_free(&witness->unheard);
	free(witness);
}

bool
qt_witness_objects(struct qt_witness *witness, uint64_t block, uint64_t address,
	const struct sym_mapping *mapping, const struct sym_table *file)
{
	if (block == NUMBER_UNKNOWN || witness->lacks_code)
		return false;
	witness->lacks_code = !qt_code_load(witness->trace);

	const struct qt_code *const code = witness->lacks_code ? nullptr :
								 qt_code(witness->trace, block);

	if (code == nullptr)
		return false;

	const struct text ran = qt_code_bytes(witness->trace, code);
	const struct range range = { code->address, code->address + ran.length };

	if (!range_holds(range, address) || range.from < mapping->start || range.to > mapping->end)
		return false;

	const struct text bytes = sym_file_bytes(
		file, range.from - mapping->start + mapping->file_offset);

	return bytes.length < ran.length || memcmp(bytes.bytes, ran.bytes, ran.length) != 0;
}
