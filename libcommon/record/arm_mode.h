/* Whether a block is ARM or Thumb code, which QEMU does not tell its plugins. */
#pragma once

#include "qtrace/archive/records.h"

struct rec_arm_modes *rec_arm_modes_open(void);
void rec_arm_modes_close(struct rec_arm_modes *);

/* The text is QEMU's disassembly of the last instruction, if that was asked for and could be had.
 */
const struct qt_isa *rec_arm_mode(struct rec_arm_modes *, const struct qtz_block *, struct text);
