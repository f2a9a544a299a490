/* Text in a JSON document. */
#pragma once

#include "base/buffer.h"

/*
 * Add a row's field as a quoted string. What is not printable UTF-8 is spelled as for a terminal.
 */
void json_add_field(struct buffer *, struct text);

/* Whether text is a number as JSON spells it, without an exponent. */
bool json_is_number(struct text);
