/* Whether a name in a crash log means the program that a symbol file describes. */
#pragma once

#include "base/text.h"

/*
 * Either may be a path. Case, a library's version, the extension of a symbol file and the
 * difference between - and _ do not count, but app.exe is not app.dll.
 */
bool sym_same_module(struct text a, struct text b);
