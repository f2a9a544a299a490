/* A map that lists no static symbols takes them from the ELF file that the same link wrote. */
#pragma once

#include "sym/formats/format.h"

/*
 * Call once the map is read, with the file's path as the map has it. If the file is there and
 * agrees, this settles SYM_HIDES_STATICS; if not, it notes why for the warning.
 */
void linked_file_consult(struct sym_table *map, struct text path);
