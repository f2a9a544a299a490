/* The URLs by which scripts and source maps name files. */
#pragma once

#include "base/buffer.h"

/* Add a script's name: the path of a file: URL, so that both kinds of module agree. */
void v8_add_script_name(struct buffer *, struct text url);

/* Add the name of the file that a URL in the file at some path refers to. */
void v8_add_resolved(struct buffer *, struct text path, struct text url);

/* Add the content of a data: URL. */
void v8_add_data(struct buffer *, struct text url);

/* The value of a digit of base 64, or 64. */
unsigned v8_base64_value(char);
