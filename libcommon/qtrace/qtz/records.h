/*
 * The records of a trace as the numbers and texts of a section, and back. What comes back is
 * checked for all that the readers rely on: a function that returns false has found it malformed.
 */
#pragma once

#include "qtrace/qtz/section.h"
#include "qtrace/recording.h"

/* A block of code with its bytes. Its instructions have these lengths, or else the isa's. */
struct qtz_block {
	struct qt_code code; /* without its first */
	struct text bytes;
	const uint8_t *lengths;
};

void qtz_add_block(struct qtz_draft *, const struct qtz_block *);
void qtz_add_event(struct qtz_draft *, const struct qt_event *);
void qtz_add_raw_exception(struct qtz_draft *, const struct qt_raw_exception *);
void qtz_add_call(struct qtz_draft *, const struct qt_call *);
void qtz_add_trap(struct qtz_draft *, const struct qt_trap *);
void qtz_add_facts(struct qtz_draft *, const struct qt_header *);

[[nodiscard]] bool qtz_block_of(const struct qtz_record *, struct qtz_block *);
[[nodiscard]] bool qtz_event_of(const struct qtz_record *, struct qt_event *);
[[nodiscard]] bool qtz_raw_exception_of(const struct qtz_record *, struct qt_raw_exception *);
[[nodiscard]] bool qtz_call_of(const struct qtz_record *, struct qt_call *);
[[nodiscard]] bool qtz_trap_of(const struct qtz_record *, struct qt_trap *);
[[nodiscard]] bool qtz_count_of(const struct qtz_record *, struct qt_count *);
struct qt_header qtz_facts_of(const struct qtz_record *);
