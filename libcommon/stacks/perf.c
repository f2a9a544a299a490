/*
 * A sample of perf script is a heading, then a line for each frame from the innermost on, and a
 * blank line. Without a call chain it is the heading alone, which then ends in the one frame.
 */
#include "base/number.h"
#include "stacks/perf_heading.h"
#include "stacks/reader.h"

/* Take " (FILE)" off the end. A name may end in brackets too, and a path may hold some. */
static struct text
take_file(struct text *rest)
{
	size_t depth = 0;

	for (size_t at = text_ends(*rest, ")") ? rest->length : 0; at-- > 0;) {
		depth += rest->bytes[at] == ')';
		depth -= rest->bytes[at] == '(';
		if (depth > 0)
			continue;

		const struct text file = { rest->bytes + at + 1, rest->length - at - 2 };
		const struct text symbol = text_trim((struct text){ rest->bytes, at });

		if (at > 0 &&
			(rest->bytes[at - 1] != ' ' ||
				!(text_has(file, '/') || text_has(file, '.') ||
					text_starts(file, "[") || text_is(file, "inlined") ||
					without_offset(symbol).length < symbol.length)))
			break;
		*rest = symbol;
		return without_offset(file);
	}
	return text_of("");
}

static const char *
mark_of(struct text file, uint64_t address)
{
	constexpr uint64_t UPPER_HALF = UINT64_C(0xffff) << 48;
	const struct text name = path_base(file);

	if (text_is(file, "inlined"))
		return "_[i]";
	if ((text_starts(name, "perf-") && text_ends(name, ".map")) || text_starts(name, "jitted-"))
		return "_[j]";
	return text_starts(name, "[kernel.") || text_starts(name, "vmlinux") ||
			text_ends(name, ".ko") ||
			(address >= UPPER_HALF && !text_is(name, "[vsyscall]")) ?
		"_[k]" :
		"";
}

/* Java's perf-map-agent joins inlined methods as "outer->inner". Returns the outermost. */
static struct text
add_inlined_methods(struct samples *samples, struct text symbol)
{
	if (text_has(symbol, ' ') || text_find(symbol, "operator") != nullptr)
		return symbol;
	for (size_t at = symbol.length; at-- > 1;) {
		if (!text_starts(text_after(symbol, at), "->"))
			continue;
		samples->name.length = 0;
		buffer_add(&samples->name, text_after(symbol, at + strlen("->")));
		buffer_add(&samples->name, text_of(samples->options->has_marks ? "_[i]" : ""));
		vec_push(&samples->frames, samples_number(samples, buffer_text(&samples->name)));
		symbol.length = at;
	}
	return symbol;
}

uint32_t
perf_parse_frame(struct samples *samples, struct text line)
{
	const struct text words = text_trim(line);
	struct buffer *const name = &samples->name;
	uint64_t address;

	if (!parse_hex(first_word(words), &address))
		return NO_FRAME;

	struct text symbol = text_trim(text_after(words, first_word(words).length));
	const struct text file = take_file(&symbol);
	const struct text library = text_is(file, "[unknown]") || text_is(file, "inlined") ?
		text_of("") :
		path_base(file);
	const char *const mark = mark_of(file, address);
	const bool is_named = symbol.length > 0 && !text_is(symbol, "[unknown]");

	if (!is_named && library.length == 0)
		return samples_number(samples, (struct text){});
	symbol = without_offset(symbol);
	if (strcmp(mark, "_[j]") == 0 && text_starts(symbol, "L") && text_has(symbol, ';'))
		symbol = add_inlined_methods(samples, symbol);
	name->length = 0;
	if (is_named && samples->options->has_libraries && library.length > 0 && *mark == '\0')
		buffer_printf(name, "%.*s`", TEXT_FORMAT(library));
	if (is_named || text_starts(library, "["))
		buffer_add(name, is_named ? symbol : library);
	else
		buffer_printf(name, "[%.*s]", TEXT_FORMAT(library));
	if (samples->options->has_marks)
		buffer_add(name, text_of(mark));
	return samples_number(samples, buffer_text(name));
}

static bool
has_time(struct text line)
{
	for (struct text word; text_split(&line, ' ', &word);)
		if (is_perf_time(word))
			return true;
	return false;
}

/* A frame starts with a tab, unless an editor or a mail has made spaces of that, or dropped it. */
static bool
is_frame_without_tab(struct text line)
{
	constexpr size_t LONG_ADDRESS = 8;
	const struct text word = first_word(text_trim(line));
	uint64_t address;

	return parse_hex(word, &address) &&
		(word.length >= LONG_ADDRESS || is_perf_address(line, word)) && !has_time(line);
}

/* What the fields srcline and srccode add under a frame, and insn and iregs under a call chain. */
static bool
is_annotation(struct text line, bool is_in_chain)
{
	const struct text end = text_after_last(line, ':');
	uint64_t number;

	if (text_starts(line, "|") || (is_in_chain && text_starts(line, " ")))
		return !has_time(line);
	return text_starts(line, "  ") && !text_starts(line, "   ") && !has_time(line) &&
		(text_ends(line, "]") || text_ends(line, " (inlined)") || text_is(end, "?") ||
			(end.length < line.length && parse_decimal(end, &number)));
}

static bool
next_line(struct samples *samples, struct text *line)
{
	*line = samples->held_line;
	samples->held_line = (struct text){};
	return line->bytes != nullptr || lines_next(&samples->lines, line);
}

static struct text
root_key(const struct samples *samples)
{
	return (struct text){ (const char *)&samples->frames.at[samples->frames.count - 1],
		sizeof(uint32_t) };
}

/* Editors and shells drop the last blank line, but a chain that ends as an earlier one did is
 * whole. */
static bool
is_last_chain_whole(struct samples *samples)
{
	if (samples->frames.count == 0 || !lines_are_sound(&samples->lines))
		return samples->frames.count == 0 && samples->roots.count == 0;
	if (samples->roots.count > 0)
		return table_look_up(&samples->roots, root_key(samples)) != nullptr;
	report_add(samples->lines.report, STATUS_OK,
		"%s: no blank line ends the only call chain, so it may be cut",
		lines_name(&samples->lines));
	return true;
}

enum ending { ENDS_WELL, ENDS_BADLY, ENDS_INPUT };

/* Read the lines under a heading. The line that starts the next sample is held. */
static enum ending
read_chain(struct samples *samples, bool is_single_line)
{
	enum ending ending = ENDS_WELL;

	for (struct text line; next_line(samples, &line);) {
		if (likely(line.length > 1 && line.bytes[0] == '\t') ||
			(!is_single_line && is_frame_without_tab(line))) {
			if (likely(samples_add_frame(samples, line, perf_parse_frame)))
				continue;
		} else if (text_trim(line).length == 0) {
			return ending;
		} else if (is_annotation(line, samples->frames.count > 0)) {
			continue;
		} else if (samples->frames.count == 0 || has_time(line) || !samples->has_times) {
			samples->held_line = line;
			return ending;
		}
		lines_reject(&samples->lines, "is no frame, so its sample is left out");
		ending = ENDS_BADLY;
	}
	return !is_single_line && !is_last_chain_whole(samples) ? ENDS_INPUT : ending;
}

/* All headings of a file have the same fields, so one that lacks the time is some other text. */
static bool
is_like_the_others(struct samples *samples)
{
	const bool is_timed = samples->sample.time != NUMBER_UNKNOWN;

	samples->has_times |= is_timed;
	samples->has_headings |= samples->heading.length > 0;
	return is_timed == samples->has_times &&
		(samples->heading.length > 0) == samples->has_headings;
}

/* Returns false if the lines from this one on are no sample. */
static bool
read_from(struct samples *samples, struct text line)
{
	struct sample *const sample = &samples->sample;

	if (text_starts(line, "\t"))
		samples->held_line = line;
	else
		buffer_add(&samples->heading, line);

	const struct text frame = samples->heading.length > 0 ?
		perf_parse_heading(buffer_text(&samples->heading), sample) :
		(struct text){};

	if (text_starts(sample->event, "PERF_RECORD_"))
		return false;

	const bool is_heading = is_like_the_others(samples);

	if (!is_heading)
		lines_reject(&samples->lines, "starts no sample of perf script");

	const enum ending ending = read_chain(samples, frame.bytes != nullptr);

	if (ending == ENDS_INPUT)
		samples_reject_cut(samples);
	if (!is_heading || ending != ENDS_WELL)
		return false;
	if (samples->frames.count > 0)
		(void)table_intern(&samples->roots, root_key(samples));
	if (samples->frames.count == 0 && frame.bytes != nullptr)
		(void)samples_add_frame(samples, frame, perf_parse_frame);
	if (samples->frames.count == 0 && sample->time == NUMBER_UNKNOWN &&
		sample->pid == NUMBER_UNKNOWN && sample->period == NUMBER_UNKNOWN &&
		samples->roots.count == 0) {
		lines_reject(&samples->lines, "follows a line that is no sample of perf script");
		return false;
	}
	if (samples->options->has_process && sample->process.bytes != nullptr)
		samples_add_key(samples, sample->process);
	return true;
}

bool
perf_read_sample(struct samples *samples)
{
	for (struct text line; next_line(samples, &line); samples_restart(samples))
		if (text_trim(line).length > 0 && !text_starts(line, "# ") && !text_is(line, "#") &&
			read_from(samples, line))
			return true;
	return false;
}
