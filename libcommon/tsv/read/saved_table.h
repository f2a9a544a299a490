/*
 * Tables that were saved with a title, quotes or another separator, and would pass for plain rows.
 */
#pragma once

#include "tsv/read/input_table.h"

/* Call after input_table_begin. Returns false after reporting what hides the table's header. */
[[nodiscard]] bool saved_table_check(const struct input_table *);
