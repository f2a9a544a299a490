#include "tsv/columns.h"

#include "base/compiler.h"

#define COLUMN_NAME(id, name) [COL_##id] = #name,
static const char names[][16] = { VOCABULARY(COLUMN_NAME) };

const char *
column_name(enum column column)
{
	return names[column];
}

enum column
column_named(struct text name)
{
	for (size_t i = COL_NONE + 1; i < countof(names); i++)
		if (text_equal_in_any_case(name, text_of(names[i])))
			return (enum column)i;
	return COL_NONE;
}

bool
column_is_weight(enum column column)
{
	return column == COL_COUNT || column == COL_CYCLES || column == COL_INSNS ||
		column == COL_CLASS_RETAINED || column == COL_SIZE || column == COL_FLASH ||
		column == COL_RAM || column == COL_DURATION;
}

enum column_content
column_content(enum column column)
{
	static const enum column numbers[] = { COL_ADDR, COL_BB, COL_BB_TIME, COL_CALLS,
		COL_CLASS_RETAINED, COL_DELTA, COL_DEPTH, COL_DURATION, COL_END, COL_EPOCH,
		COL_FAULT_ADDR, COL_FILE_OFFSET, COL_FIRST, COL_FLASH, COL_LINE, COL_LOAD_ADDR,
		COL_OFFSET, COL_PERIOD, COL_PID, COL_PSS, COL_RAM, COL_RECNUM, COL_RETAINED,
		COL_RSS, COL_SECONDS, COL_SELF, COL_START, COL_STORED_PC, COL_TGID, COL_TIME,
		COL_TOTAL };
	static const enum column words[] = { COL_ASM, COL_CATEGORY, COL_EVENT, COL_ISA, COL_KIND,
		COL_MODE, COL_OP, COL_PERMS, COL_REACHABLE, COL_REASON, COL_SIGNAL, COL_STATE,
		COL_STATUS, COL_TIER, COL_UNIT };

	for (size_t i = 0; i < countof(numbers); i++)
		if (column == numbers[i])
			return CONTENT_NUMBERS;
	for (size_t i = 0; i < countof(words); i++)
		if (column == words[i])
			return CONTENT_WORDS;
	return column_is_weight(column) ? CONTENT_NUMBERS : CONTENT_TEXT;
}

bool
column_is_inclusive(enum column column)
{
	return column == COL_TOTAL || column == COL_RETAINED || column == COL_CLASS_RETAINED;
}
