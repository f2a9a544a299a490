/*
 * Tell the user what a file of the wrong kind is, and what reads it. Advice is a phrase that
 * follows the file's name.
 */
#pragma once

#include "base/text.h"

enum file_kind { FILE_ROWS, FILE_TRACE, FILE_SYMBOLS, FILE_V8, FILE_COUNTERS, FILE_HEAP };

/* So many of a file's first bytes are enough for these functions. */
constexpr size_t MAGIC_WINDOW = 512;

/* If these first bytes are of no text that we read, the advice. Else NULL. */
const char *magic_if_binary(struct text start);

/*
 * For a file that a reader has refused: the advice, if it is of a known kind but the reader's own.
 */
const char *magic_advice(struct text start, enum file_kind own, const char *otherwise);

/* The advice for a file that people often take for the wanted kind, or NULL. */
const char *magic_look_alike(struct text start, enum file_kind wanted);

/* For an open directory, where a file was wanted. */
const char *magic_directory_advice(int fd);

bool magic_is_core(struct text start);
