/* The columns of corestack. */
#pragma once

#include "cli/symbol_columns.h"
#include "heap/unwind/unwind.h"

/* Above the bits of enum sym_flag. */
constexpr unsigned NEED_STACK = 1 << 16;

/* A row is a frame of a thread, or one of its registers. */
struct thread_row {
	struct symbol_rows symbols;
	const char *source;
	const struct heap_thread *thread;
	const struct heap_frame *frame;
	uint64_t depth;
	VEC(struct text) names; /* of all its frames, from the outermost */
	struct text register_name;
	uint64_t register_value;
};

extern const struct column_def frame_columns[], thread_columns[], register_columns[];
