#include "qtrace/qtz/format.h"

#include <elf.h>

static const struct qt_isa *const isas[] = { &qt_isa_arm, &qt_isa_thumb, &qt_isa_aarch64,
	&qt_isa_x86_64 };

const struct qt_target *
qtz_target(const struct qtz_subject *subject)
{
	if (subject->system == QTZ_PROGRAM)
		return qt_target_of_program(subject->machine);
	if (subject->system == QTZ_EMULATOR && subject->machine == EM_ARM)
		return &qt_target_arm;
	return nullptr;
}

const struct qt_isa *
qtz_isa(uint64_t number)
{
	return number < countof(isas) ? isas[number] : nullptr;
}

uint64_t
qtz_isa_number(const struct qt_isa *isa)
{
	uint64_t number = 0;

	while (number < countof(isas) && isas[number] != isa)
		number++;
	return number;
}
