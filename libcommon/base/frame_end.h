/*
 * Where a frame ends in the folded stacks of other tools, which do not escape the semicolon in
 * "[u8; 16]" or "Lshop/Cart;::total".
 */
#pragma once

#include "base/text.h"

/* Whether the text up to a semicolon may be only the start of a name. */
bool frame_may_go_on(struct text);

/* The length of a stack's first frame. *seen is the offset of the last byte that it depends on. */
size_t frame_length(struct text stack, size_t *seen);
