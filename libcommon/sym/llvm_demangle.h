/* LLVM's demangler, which knows C++20's concepts and other manglings that libiberty does not. */
#pragma once

#include "base/buffer.h"

/*
 * Append the readable name. Returns false if there is none, or it is longer than about the limit.
 */
[[nodiscard]] bool llvm_demangle(const char *mangled, size_t limit, struct buffer *);

/* The build makes libc++abi call these, as it has no limit of its own. */
void *llvm_malloc(size_t);
void *llvm_realloc(void *, size_t);
void llvm_free(void *);
