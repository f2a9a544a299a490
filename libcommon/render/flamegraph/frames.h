/* What the name of a frame tells about it. This is only for looks: colours and short labels. */
#pragma once

#include "base/buffer.h"

enum frame_kind {
	KIND_JAVASCRIPT,
	KIND_NODE,
	KIND_BUILTIN,
	KIND_REGEXP,
	KIND_JAVA,
	KIND_JIT,
	KIND_INLINED,
	KIND_SCRIPT,
	KIND_ARRAY,
	KIND_CPP,
	KIND_NATIVE,
	KIND_KERNEL,
	KIND_UNNAMED,
	KIND_MERGED,
	FRAME_KINDS
};

/* The name of the frame that stands for those that were merged. */
#define MERGED_FRAME "(others)"

#define KERNEL_MARK "_[k]"

/*
 * Some names are told only by the names around them: V8's builtins and regular expressions among
 * JavaScript, and a.B, which could be Go, among Java. Where the kernel's frames are marked, no
 * others are its. All zeros has seen no name.
 */
struct languages_seen {
	bool has_javascript, has_java, has_kernel_marks;
};

void languages_add(struct languages_seen *, struct text name);

enum frame_kind frame_kind(struct text name, struct languages_seen);

/* Of a name such as libc.so.1`read, the library. Else empty text. */
struct text frame_library(struct text name);

/* Without a mark such as _[k]. */
struct text frame_unmarked(struct text name);

/* Add what tells most in little room: no directories, packages, outer namespaces or arguments. */
void frame_abridge(struct buffer *, struct text name, enum frame_kind);
