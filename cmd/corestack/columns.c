#include "columns.h"

#include <signal.h>
#include <stdio.h>

/* The processors that are known number their signals alike. */
static struct value
signal_name(const void *record, size_t)
{
	static char name[16];
	const struct thread_row *const row = record;
	const char *const abbreviation = sigabbrev_np(row->thread->signal);

	if (abbreviation == nullptr)
		return row->thread->signal != 0 ? value_signed(row->thread->signal) : value_none();
	(void)snprintf(name, sizeof(name), "SIG%s", abbreviation);
	return value_string(name);
}

static struct value
fault_address(const void *record, size_t)
{
	const struct thread_row *const row = record;

	return row->thread->has_fault_address ? value_address(row->thread->fault_address) :
						value_number(row->thread->fault_address);
}

static struct value
frame_address(const void *record, size_t)
{
	const struct thread_row *const row = record;

	return value_address_or_mark(row->frame->address);
}

static struct value
stack(const void *record, size_t)
{
	const struct thread_row *const row = record;

	return value_list(row->names.at, row->names.count);
}

/* clang-format off */
#define PID_COLUMN { COL_PID, DEFAULT, "the thread's id", VIA(thread_row, thread, id) }
#define SOURCE_COLUMN { COL_SOURCE, EXTRA, "the operand", MEMBER(thread_row, source) }
#define SIGNAL_COLUMNS(use) \
	{ COL_SIGNAL, use, "the signal that the thread crashed of", COMPUTED(signal_name) }, \
	{ COL_FAULT_ADDR, use, "the address that caused it", COMPUTED(fault_address) }
#define FRAME_COLUMNS(use_of_object) \
	{ COL_ADDR, DEFAULT, "where the frame goes on", COMPUTED(frame_address) }, \
	{ COL_OBJECT, use_of_object, "the file of that code", VIA(thread_row, frame, object) }, \
	{ COL_SYMBOL, DEFAULT, "its function", OF_SYMBOL(symbol_name) }, \
	{ COL_OFFSET, EXTRA, "bytes from the start of the symbol", SYMBOL_OFFSET }, \
	SYMBOL_COLUMNS(0), \
	{ COL_STACK, EXTRA, "the thread's functions, from the outermost; a row is then a thread", \
		COMPUTED(stack), .needs = NEED_STACK }, \
	SOURCE_COLUMN, \
	COUNT_COLUMN("how many rows this one stands for; a default under -s")
/* clang-format on */

const struct column_def frame_columns[] = {
	PID_COLUMN,
	{ COL_DEPTH, DEFAULT, "0 for the innermost frame", MEMBER(thread_row, depth) },
	FRAME_COLUMNS(DEFAULT),
	SIGNAL_COLUMNS(EXTRA),
	{},
};

const struct column_def thread_columns[] = { PID_COLUMN, SIGNAL_COLUMNS(DEFAULT),
	FRAME_COLUMNS(EXTRA), {} };

const struct column_def register_columns[] = {
	PID_COLUMN,
	{ COL_NAME, DEFAULT, "the register", MEMBER(thread_row, register_name) },
	{ COL_VALUE, DEFAULT, "what it holds", ADDRESS(thread_row, register_value) },
	SIGNAL_COLUMNS(EXTRA),
	SOURCE_COLUMN,
	{},
};
