/* Tell the user what a file of the wrong kind is, and what reads it. Each result follows its name.
 */
#pragma once

#include "base/text.h"

enum kind { KIND_ROWS, KIND_TRACE, KIND_SYMBOLS, KIND_V8, KIND_COUNTERS, KIND_HEAP };

/* So many of a file's first bytes are enough for these functions. */
constexpr size_t MAGIC_WINDOW = 512;

/* If these first bytes are of no text that we read, the advice. Else NULL. */
const char *magic_if_binary(struct text start);

/* For a file that a reader has refused: the advice, if it is of a known kind but the reader's own.
 */
const char *magic_advice(struct text start, enum kind own, const char *otherwise);

/* For an open directory, where a file was wanted. */
const char *magic_directory_advice(int fd);

bool magic_is_core(struct text start);
