/* Tell apart the texts in which profilers print their stacks. */
#pragma once

#include "base/text.h"

enum stack_text { STACK_TEXT_OTHER, STACK_TEXT_PERF, STACK_TEXT_BPFTRACE, STACK_TEXT_DTRACE };

/* By the first of some lines that shows it. Folded stacks are STACK_TEXT_OTHER. */
enum stack_text magic_stack_text(struct text lines);

/* perf pads an address to this many columns. */
constexpr size_t PERF_ADDRESS_WIDTH = 16;

/* Whether a word of a line is such an address, after a blank of its own. */
bool is_perf_address(struct text line, struct text word);

/* Whether a word is a time of perf's, such as "12.000100:". */
bool is_perf_time(struct text word);
