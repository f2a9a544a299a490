/* Split the spans of blocks.h into the instructions that they started, each with its own time. */
#pragma once

#include "qtrace/exec/blocks.h"

/* What the blocks must have been opened with. */
constexpr size_t QT_NEED_WORDS = QT_NEED_INSNS | QT_NEED_INSIDES;

/* In a block whose code is lost. Twice this still fits in 32 bits. */
constexpr uint32_t QT_WORD_UNKNOWN = QT_CODE_LIMIT;

/* Instructions of one span, never none. A word is a number among those of all blocks. */
struct qt_insn_span {
	size_t count;
	const uint64_t *times;
	const uint64_t *cycles;
	const uint32_t *words;
	const uint64_t *repeats; /* as in struct qt_span */
	bool lacks_cycles;       /* it is the last instruction before damage, alone */
};

/* This keeps the selected times and addresses. Returns NULL after reporting why not. */
struct qt_insns *qt_insns_open(struct qt_trace *, const struct selection *);

/* The same, for blocks that were opened with these needs, which may give them repeats. */
struct qt_insns *qt_insns_open_with(struct qt_trace *, unsigned needs, const struct selection *);
void qt_insns_close(struct qt_insns *);

/* Turn to a later span. Spans, and the rest of one, may be passed over. */
void qt_insns_enter(struct qt_insns *, const struct qt_span *);

/*
 * The span's next run, which lasts until the next call, or NULL after its last. Once the times
 * end or contradict the blocks, which is reported, spans have no runs.
 */
const struct qt_insn_span *qt_insns_next(struct qt_insns *);

/* After the last span: check that the instructions end where the blocks do. */
void qt_insns_finish(struct qt_insns *, const struct qt_blocks *);

/* NUMBER_UNKNOWN for QT_WORD_UNKNOWN. */
uint64_t qt_word_address(struct qt_trace *, uint32_t word);

/* Read the times that are left, as after a misfit, so that the stream's read state is all of it. */
void qt_insns_skip_rest(struct qt_insns *);
