/* What the readers of this folder share. */
#pragma once

#include "base/table.h"
#include "base/vec.h"
#include "io/lines.h"
#include "stacks/samples.h"

struct samples {
	const struct sample_options *options;
	enum stack_text kind;
	struct line_reader lines;

	struct sample sample;
	struct buffer heading; /* the line that its texts are in */
	VEC(uint32_t) keys;    /* the frames under its stack, the outermost first */
	VEC(uint32_t) frames;  /* the innermost first */
	struct table frames_by_line;
	struct buffer name;

	/* For perf. */
	struct text held_line; /* which ended the last sample and starts the next, or NULL bytes */
	bool has_headings, has_times; /* in the samples so far */
	struct table roots;           /* the outermost frames of their call chains */
};

/* Each fills the sample and its frames, and returns false at the end. */
bool perf_read_sample(struct samples *);
bool bpftrace_read_sample(struct samples *);
bool dtrace_read_sample(struct samples *);

constexpr uint32_t NO_FRAME = UINT32_MAX;

/* The frame that a line spells, or NO_FRAME. The parser itself adds any that are inlined in it. */
typedef uint32_t frame_parser(struct samples *, struct text line);

/* That of perf's lines, "ADDRESS SYMBOL+OFFSET (FILE)", of which the last two are optional. */
frame_parser perf_parse_frame;

/* Add the frame of a line, which is parsed only once. Returns false if it has none. */
bool samples_add_frame(struct samples *, struct text line, frame_parser *);

void samples_add_key(struct samples *, struct text name);

/* Forget the sample so far. */
void samples_restart(struct samples *);

/* Count the sample as damaged, since the input ends inside it. */
void samples_reject_cut(struct samples *);

/* Without +0x10 or +16. */
struct text without_offset(struct text symbol);

/* What is before the first space. */
struct text first_word(struct text);

static inline uint32_t
samples_number(const struct samples *samples, struct text name)
{
	return samples->options->number(samples->options->argument, name);
}
