/* The text of instructions, from Capstone. A block is disassembled once, when first asked for. */
#pragma once

#include "qtrace/trace.h"

struct qt_disassembly *qt_disassembly_open(const struct qt_trace *);
void qt_disassembly_close(struct qt_disassembly *);

/*
 * The instruction that starts at one of a block's words, which lasts until the close. It is empty
 * for a word that continues the one before, and has NULL bytes for one that is no instruction.
 */
struct text qt_disassembly_text(struct qt_disassembly *, const struct qt_code *, size_t index);

/* 0x and 8 digits of a word, or the bytes of an x86 instruction in order, until the next call. */
struct text qt_disassembly_hex(struct qt_disassembly *, const struct qt_code *, size_t index);
