/* Readable names from those that Microsoft's compilers, and clang for Windows, give the linker. */
#pragma once

#include "base/buffer.h"
#include "base/compiler.h"
#include "base/text.h"

/*
 * Add the qualified name, without its type or parameters, to *readable: "?f@ns@@YAXH@Z" gives
 * "ns::f", and "_f@8" gives "f". A bare leading "_" is a decoration only if is_x86. What a tool put
 * around a name stays: "__catch$?f@@YAXXZ$0" gives "__catch$f$0". The name must not lie in
 * *readable.
 *
 * Returns false, adding nothing, if the name is not decorated or cannot be parsed. That includes
 * names past the limits in parser.h.
 */
[[nodiscard]] bool msvc_undecorate(struct text name, bool is_x86, struct buffer *readable);
