/* Turn the short records of --compress-log (2009 and 2010) back into plain ones. */
#pragma once

#include "base/buffer.h"

constexpr size_t V8_REPEAT_LIMIT = 1 << 24;

struct v8_expander *v8_expander_open(void);
void v8_expander_close(struct v8_expander *);

/* Learn from the fields of an alias record. Returns false if they are damaged. */
[[nodiscard]] bool v8_expander_alias(struct v8_expander *, struct text fields);

enum v8_expansion { V8_LINE_PLAIN, V8_LINE_TAKEN, V8_LINE_DAMAGED };

/* A line that is taken stands for some records, which v8_expander_next gives. */
[[nodiscard]] enum v8_expansion v8_expander_add(struct v8_expander *, struct text line);

/* The record lasts until the next call. One with a bad address keeps it, for the reader to find. */
[[nodiscard]] bool v8_expander_next(struct v8_expander *, struct text *record);
