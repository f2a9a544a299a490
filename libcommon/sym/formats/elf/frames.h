/* Functions that have lost their names, but whose bounds are still in .eh_frame. */
#pragma once

#include "sym/elf_file.h"
#include "sym/table.h"

/* Add each that no symbol of the table covers, named after the file and its offset in the image. */
void elf_add_frames(struct sym_table *, const struct elf_file *);
