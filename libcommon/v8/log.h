/*
 * The records of V8 logs, one log after another. The reader applies those that say what is where;
 * ticks.h and v8/events/events.h take the others apart.
 */
#pragma once

#include "io/lines.h"
#include "v8/inputs.h"
#include "v8/isolate.h"

struct v8_options {
	const char *root; /* under which the logged libraries are; NULL for "/" */
	bool wants_symbols;
	bool keeps_mangled;
	bool wants_source_maps;
	bool wants_inlining;
	bool wants_lines;   /* of the places in code */
	bool wants_sources; /* keep all of a script-source record, however long */
};

/* It lasts until the next read. */
struct v8_record {
	struct text kind;
	struct text fields; /* after the kind's comma; followed by SLACK */

	struct v8_code *code;              /* that a code-creation record made */
	const struct sym_mapping *library; /* that a shared-library record told of */
};

struct v8_log {
	struct line_reader lines;
	struct v8_locations locations;
	struct v8_binaries binaries;
	struct v8_wasm wasm;
	struct v8_scripts sources;
	uint64_t tick_count; /* for the caller: the whole of which warnings give a part */
	uint64_t generation; /* goes up with each new isolate */

	bool wants_sources;
	bool has_begun;
	bool may_continue; /* the last record ended in a name that may hold a raw newline */
	struct v8_expander *expander;
	struct v8_expander *old_expander; /* it may hold the record that began this isolate */
	struct buffer path;
	struct sym_mapping library;
	struct v8_isolate isolate;
};

struct v8_log *v8_log_open(const struct v8_options *, struct report *);
void v8_log_close(struct v8_log *);

/* Turn to the open file, which becomes the log's own, and after its last record away. */
void v8_log_begin(struct v8_log *, const struct v8_inputs *);
void v8_log_end(struct v8_log *);

/* Returns false after the last. Damaged lines are counted and passed over. */
[[nodiscard]] bool v8_log_next(struct v8_log *, struct v8_record *);

/* The source of a script follows its first code. If it is next, learn from it now. */
void v8_log_read_source(struct v8_log *);

/* Count the last record as damaged. */
void v8_log_reject(struct v8_log *);
