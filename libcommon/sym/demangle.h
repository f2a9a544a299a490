/* Readable forms of mangled and decorated names. */
#pragma once

#include "base/arena.h"

/* How a system spells its names, beyond the C++ (Itanium ABI) and Rust manglings that all have. */
enum sym_dialect {
	SYM_DIALECT_PLAIN,
	SYM_DIALECT_MACH_O,      /* every name has an underscore before it */
	SYM_DIALECT_WINDOWS,     /* MSVC's decorations */
	SYM_DIALECT_WINDOWS_X86, /* and an underscore before C names */
};

/* A quick test: false only if sym_demangle would change nothing. */
static inline bool
sym_may_demangle(struct text name, enum sym_dialect dialect)
{
	return dialect >= SYM_DIALECT_WINDOWS || text_starts(name, "_") || text_starts(name, "?") ||
		text_has(name, '@');
}

/* The readable name, which is in the arena or is a part of the name itself. */
struct text sym_demangle(struct text name, enum sym_dialect, struct arena *);
