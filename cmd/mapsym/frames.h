/* What a line of a crash log says about the numbers in it. */
#pragma once

#include "sym/reference.h"

/* Whether a byte can be part of a number or an identifier. */
bool is_in_word(char);

/* Whether a line may be more than words and numbers. If not, frame_of_line would tell nothing. */
bool may_be_frame(struct text line);

/* What holds for all of a line's numbers: the module, its build id, and whether they are exact. */
struct sym_reference frame_of_line(struct text line);

/*
 * Add what stands around one number, from start to end in its line. Returns false if that shows it
 * to be no place in a program, but a size or an offset into a file.
 */
[[nodiscard]] bool frame_read_number(
	struct sym_reference *, struct text line, size_t start, size_t end);

/* Read "function+0x1c", "function+0x1c/0x40" or "module+0x1c", with nothing around it. */
[[nodiscard]] bool parse_offset(struct text, struct sym_reference *);
