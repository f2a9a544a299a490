/* Text in an XML document. */
#pragma once

#include "base/buffer.h"

/*
 * Add any bytes as the text of an element. What is not printable UTF-8 is spelled as for a
 * terminal, so the result has no tabs or newlines.
 */
void xml_add_text(struct buffer *, struct text);

/* The same for the value of an attribute, between double quotes. */
void xml_add_quoted(struct buffer *, struct text);

/* How many cells of a monospaced font some of that text fills. */
size_t xml_width(struct text);

/* Its longest start that fits in some cells. */
struct text xml_start_within(struct text, size_t cells);
