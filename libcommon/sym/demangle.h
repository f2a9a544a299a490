/* Readable forms of C++ (Itanium ABI) and Rust names. */
#pragma once

#include "base/arena.h"

/* The demangled name, kept in the arena, or else the name itself. */
struct text sym_demangle(struct text name, struct arena *);
