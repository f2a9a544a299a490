/* The source files of the variables that have fixed addresses, which no line table covers. */
#pragma once

#include "sym/formats/elf/dwarf/file.h"

/* Add them to the image of the file's table. Its units must have been listed. */
void dwarf_add_variables(struct dwarf_file *);
