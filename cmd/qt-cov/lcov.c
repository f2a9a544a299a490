#include <inttypes.h>

#include "reports.h"
#include "tsv/escape.h"

size_t
lines_of_file(const struct qt_coverage *coverage, size_t first, size_t *ran)
{
	const struct qt_covered_line *const lines = coverage->lines.at;
	size_t end = first;

	for (*ran = 0;
		end < coverage->lines.count && lines[end].file.bytes == lines[first].file.bytes;
		end++)
		*ran += lines[end].count > 0;
	return end - first;
}

static void
put_text(struct buffer *out, struct text text)
{
	escape_for_terminal(out, text);
	buffer_add_byte(out, '\n');
}

/* Copies of one function, in several binaries or units, are one. Returns where the file's end. */
static size_t
print_functions(
	struct buffer *out, const struct qt_coverage *coverage, size_t next, struct text file)
{
	const struct qt_covered_function *const functions = coverage->functions.at;
	const size_t count = coverage->functions.count;
	size_t found = 0;
	size_t hit = 0;

	while (next < count && text_compare(functions[next].file, file) < 0)
		next++;
	while (next < count && functions[next].file.bytes == file.bytes) {
		const struct qt_covered_function *const first = &functions[next];
		uint64_t calls = 0;

		for (; next < count && functions[next].file.bytes == file.bytes &&
			text_equal(functions[next].symbol, first->symbol);
			next++)
			calls += functions[next].count;
		buffer_printf(out, "FN:%" PRIu32 ",", first->line);
		put_text(out, first->symbol);
		buffer_printf(out, "FNDA:%" PRIu64 ",", calls);
		put_text(out, first->symbol);
		found++;
		hit += calls > 0;
	}
	buffer_printf(out, "FNF:%zu\nFNH:%zu\n", found, hit);
	return next;
}

void
print_lcov(struct sink *sink, const struct qt_coverage *coverage)
{
	struct buffer *const out = &sink->buffer;

	for (size_t first = 0, function = 0, count, ran; first < coverage->lines.count;
		first += count) {
		const struct qt_covered_line *const lines = &coverage->lines.at[first];

		count = lines_of_file(coverage, first, &ran);
		buffer_printf(out, "TN:\nSF:");
		put_text(out, lines->file);
		function = print_functions(out, coverage, function, lines->file);
		for (size_t i = 0; i < count; i++)
			buffer_printf(
				out, "DA:%" PRIu32 ",%" PRIu64 "\n", lines[i].line, lines[i].count);
		buffer_printf(out, "LF:%zu\nLH:%zu\nend_of_record\n", count, ran);
		sink_poll(sink);
	}
}
