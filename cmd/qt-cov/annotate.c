#include <inttypes.h>
#include <sys/stat.h>

#include "io/mapped_file.h"
#include "reports.h"
#include "tsv/escape.h"

/* So many lines without code are shown on each side of one that has some. */
constexpr uint64_t CONTEXT = 3;

struct annotator {
	struct tool *tool;
	uint64_t insns;
	uint64_t recorded;
	int width; /* of a count */
	size_t missing, changed;
	struct text first_missing, first_changed;
};

/* Debug information can name anything, so a device or a pipe is not opened. */
static bool
open_source(struct annotator *annotator, struct text name, struct mapped_file *source)
{
	const char *const roots[] = { tool_option(annotator->tool, &option_root), "" };
	struct report ignored = {};
	bool is_open = false;
	struct stat info;

	for (size_t i = roots[0] == nullptr; !is_open && i < countof(roots); i++) {
		AUTO_FREE char *const path = format_string(
			"%s%s%.*s", roots[i], i == 0 ? "/" : "", TEXT_FORMAT(name));

		/* The path "-" would be the standard input. */
		is_open = strcmp(path, "-") != 0 && stat(path, &info) == 0 &&
			S_ISREG(info.st_mode) && mapped_file_open(source, path, &ignored);
	}
	report_free(&ignored);
	if (!is_open && annotator->missing++ == 0)
		annotator->first_missing = name;
	if (is_open && (uint64_t)info.st_mtime > annotator->recorded && annotator->changed++ == 0)
		annotator->first_changed = name;
	return is_open;
}

/* The line is NULL if it has no code. The text starts at a tab stop. */
static void
print_line(const struct annotator *annotator, const struct qt_covered_line *line, uint64_t number,
	struct text text)
{
	struct sink *const sink = &annotator->tool->sink;
	struct buffer *const out = &sink->buffer;

	if (line == nullptr || line->count == 0)
		buffer_printf(out, "%*s%9s", annotator->width, line != nullptr ? "#####" : "", "");
	else
		buffer_printf(out, "%*" PRIu64 "%8.2f%%", annotator->width, line->count,
			100 * (double)line->insns / (double)annotator->insns);
	buffer_printf(out, "%7" PRIu64 "%s", number, text.length > 0 ? "  " : "");
	escape_row_for_terminal(out, text);
	buffer_add_byte(out, '\n');
	sink_poll(sink);
}

static void
print_file(struct annotator *annotator, const struct qt_covered_line lines[], size_t count)
{
	struct mapped_file source = {};
	struct text rest = open_source(annotator, lines->file, &source) ?
		text_skip_bom(mapped_file_text(&source)) :
		(struct text){};
	uint64_t number = 1;
	uint64_t shown = 0;
	size_t next = 0;

	for (struct text text; rest.length > 0 && text_split(&rest, '\n', &text); number++) {
		const bool has_code = next < count && lines[next].line == number;

		if ((next == count || number + CONTEXT < lines[next].line) &&
			(next == 0 || number > lines[next - 1].line + CONTEXT))
			continue;
		if (shown != 0 && shown + 1 < number)
			buffer_printf(&annotator->tool->sink.buffer, "%*s\n", annotator->width + 16,
				"...");
		text.length -= text_ends(text, "\r");
		print_line(annotator, has_code ? &lines[next++] : nullptr, shown = number, text);
	}
	for (; next < count; next++)
		print_line(annotator, &lines[next], lines[next].line, (struct text){});
	mapped_file_close(&source);
}

static void
warn(struct tool *tool, struct text first, size_t count, const char *problem)
{
	if (count == 1)
		report_add(&tool->report, STATUS_OK, "%.*s: %s", TEXT_FORMAT(first), problem);
	else if (count > 1)
		report_add(&tool->report, STATUS_OK, "%.*s and %zu more: %s", TEXT_FORMAT(first),
			count - 1, problem);
}

void
print_annotated(struct tool *tool, const struct qt_coverage *coverage, uint64_t recorded)
{
	struct annotator annotator = { tool, coverage->insns, recorded,
		.width = coverage->insns < 1'000'000 ? 6 : 14 };
	struct buffer *const out = &tool->sink.buffer;

	for (size_t first = 0, count, ran; first < coverage->lines.count; first += count) {
		count = lines_of_file(coverage, first, &ran);
		if (first > 0)
			buffer_add_byte(out, '\n');
		escape_for_terminal(out, coverage->lines.at[first].file);
		buffer_printf(out, ": %zu of %zu lines ran (%.1f%%)\n%*s%9s%7s\n", ran, count,
			100 * (double)ran / (double)count, annotator.width, "count", "insns",
			"line");
		print_file(&annotator, &coverage->lines.at[first], count);
	}
	warn(tool, annotator.first_missing, annotator.missing, "the source cannot be read");
	warn(tool, annotator.first_changed, annotator.changed,
		"changed since the recording, so the text may not be that of the counts");
}
