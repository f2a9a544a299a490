#include "qtrace/code_check.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/records.h"

struct qt_code_check {
	struct qt_trace *trace;
	struct report
		ignored; /* what is wrong with the code is for the tools that need it to say */
	bool lacks_code;
};

struct qt_code_check *
qt_code_check_open(const struct qt_trace *trace)
{
	struct qt_code_check *const code_check = allocate(1, sizeof(*code_check));

	code_check->trace = qt_reopen(trace, &code_check->ignored);
	code_check->lacks_code = code_check->trace == nullptr;
	return code_check;
}

void
qt_code_check_close(struct qt_code_check *code_check)
{
	qt_close(code_check->trace);
	report_free(&code_check->ignored);
	free(code_check);
}

bool
qt_code_differs(struct qt_code_check *code_check, uint64_t block, uint64_t address,
	const struct sym_mapping *mapping, const struct sym_table *file)
{
	if (block == NUMBER_UNKNOWN || code_check->lacks_code)
		return false;
	code_check->lacks_code = !qt_code_load(code_check->trace);

	const struct qt_code *const code = code_check->lacks_code ?
		nullptr :
		qt_code(code_check->trace, block);

	if (code == nullptr)
		return false;

	const struct text ran = qt_code_bytes(code_check->trace, code);
	const struct range range = { code->address, code->address + ran.length };

	if (!range_holds(range, address) || range.from < mapping->start || range.to > mapping->end)
		return false;

	const struct text bytes = sym_file_bytes(
		file, range.from - mapping->start + mapping->file_offset);

	return bytes.length < ran.length || memcmp(bytes.bytes, ran.bytes, ran.length) != 0;
}
