/* Loads and stores, and the repeats of x86's string instructions, which show only in those. */
#pragma once

#include "record/plugin/qemu.h"

/* Record those of an instruction, which has an index in its block. */
void accesses_watch(struct qemu_plugin_insn *, size_t index);

/* How many a repeat makes, if this QEMU runs many repeats in one block. Else 0. */
unsigned accesses_per_hidden_repeat(struct qemu_plugin_insn *);

/* In place of accesses_watch. Each later repeat runs the translation of the instruction alone. */
void accesses_watch_repeats(struct qemu_plugin_insn *, size_t index, uint32_t translation);
