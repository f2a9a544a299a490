#include "callgrind.h"

#include <inttypes.h>

#include "base/digits.h"
#include "base/sort.h"
#include "tsv/escape.h"

/* A name is spelled once, with a number that stands for it from then on. */
enum name_kind { OBJECTS, FILES, FUNCTIONS, NAME_KINDS };

/* The lines of self cost come first, and then the calls. */
struct item {
	uint64_t function;
	struct sym_line line;
	uint64_t cycles;
	const struct qt_edge *edge; /* or NULL */
};

/* A function as the file names it. */
struct title {
	struct sym_line line;
	uint32_t rank; /* among those that would look the same, from 1; 0 until it is needed */
};

struct writer {
	struct buffer *out;
	const struct qt_profile *profile;
	struct table names[NAME_KINDS];
	struct title *titles;
	struct table lookalikes;
	struct buffer scratch;
};

static void
put_name(struct writer *writer, const char *key, enum name_kind kind, struct text name)
{
	struct table *const names = &writer->names[kind];
	const size_t known = names->count;

	if (name.length == 0)
		name = text_of("???");

	size_t *const number = table_get(names, name);

	if (names->count > known)
		*number = names->count;
	buffer_printf(writer->out, "%s=(%zu)", key, *number);
	if (names->count > known) {
		buffer_add_byte(writer->out, ' ');
		escape_for_terminal(writer->out, name);
	}
	buffer_add_byte(writer->out, '\n');
}

static struct text
file_name(const struct qt_function_entry *function, struct sym_line line)
{
	return sym_file_name(function->location.in_file.table, line.file);
}

/* Readers know a function by its file and name, so a second with both gets a number. */
static struct title
put_function(struct writer *writer, uint64_t number, const char *const keys[NAME_KINDS])
{
	const struct qt_function_entry *const function =
		&writer->profile->functions.entries.at[number];
	struct title *const title = &writer->titles[number];
	struct buffer *const name = &writer->scratch;

	name->length = 0;
	buffer_add(name, function->location.symbol);
	if (title->rank == 0) {
		title->line = qt_function_line(function);
		buffer_add_byte(name, '\0');
		buffer_add(name, file_name(function, title->line));
		title->rank = ++*(uint32_t *)table_get(&writer->lookalikes, buffer_text(name));
		name->length = function->location.symbol.length;
	}
	if (title->rank > 1)
		buffer_printf(name, "%s [%" PRIu32 "]", name->length > 0 ? "" : "???", title->rank);
	put_name(writer, keys[OBJECTS], OBJECTS, function->location.object);
	put_name(writer, keys[FILES], FILES, file_name(function, title->line));
	put_name(writer, keys[FUNCTIONS], FUNCTIONS, buffer_text(name));
	return *title;
}

static void
put_cost(struct buffer *out, const struct item *item)
{
	char *to = buffer_reserve(out, 2 * (size_t)(DIGITS_LIMIT + 1));

	to = put_decimal(to, item->line.line);
	*to++ = ' ';
	to = put_decimal(to, item->cycles);
	*to++ = '\n';
	buffer_commit(out, to);
}

static void
put_items(struct writer *writer, struct sink *sink, const struct item items[], size_t count)
{
	static const char *const own_keys[] = { "ob", "fl", "fn" };
	static const char *const callee_keys[] = { "cob", "cfi", "cfn" };
	uint32_t own_file = 0;
	uint32_t file = 0;

	for (size_t i = 0; i < count; i++) {
		const struct item *const item = &items[i];

		if (i == 0 || item->function != item[-1].function) {
			buffer_add_byte(writer->out, '\n');
			own_file = file = put_function(writer, item->function, own_keys).line.file;
		}

		/* A call without a line would pass for one of another function. */
		const uint32_t wanted = item->line.line != 0 ? item->line.file : own_file;

		if (wanted != file)
			put_name(writer, wanted == own_file ? "fe" : "fi", FILES,
				file_name(&writer->profile->functions.entries.at[item->function],
					(struct sym_line){ .file = file = wanted }));
		if (item->edge != nullptr) {
			const struct title callee = put_function(
				writer, item->edge->callee, callee_keys);

			/* After "calls=0" readers would take the cost for the caller's own. */
			buffer_printf(writer->out, "calls=%" PRIu64 " %" PRIu32 "\n",
				max_u64(item->edge->calls, 1), callee.line.line);
		}
		put_cost(writer->out, item);
		sink_poll(sink);
	}
}

void
callgrind_print(struct sink *sink, const struct qt_profile *profile, const qt_place_list *places,
	const char *event, const char *command)
{
	struct writer writer = { .out = &sink->buffer,
		.profile = profile,
		.titles = allocate(profile->functions.entries.count, sizeof(struct title)) };
	VEC(struct item) items = {};
	uint64_t total = 0;

	for (size_t i = 0; i < places->count; i++) {
		const struct qt_place *const place = &places->at[i];
		struct item *const last = items.count > 0 ? &items.at[items.count - 1] : nullptr;

		total += place->cycles;
		if (last != nullptr && last->function == place->function &&
			last->line.file == place->line.file && last->line.line == place->line.line)
			last->cycles += place->cycles;
		else
			vec_push(&items,
				(struct item){
					place->function, place->line, place->cycles, nullptr });
	}
	for (size_t i = 0; i < profile->edges.count; i++) {
		const struct qt_edge *const edge = &profile->edges.at[i];

		if (edge->calls + edge->total > 0)
			vec_push(&items,
				(struct item){ edge->caller, edge->line, edge->total, edge });
	}
	sort_items(items.at, items.count, sizeof(*items.at));

	for (size_t i = 0; i < NAME_KINDS; i++)
		table_init(&writer.names[i], sizeof(size_t));
	table_init(&writer.lookalikes, sizeof(uint32_t));
	buffer_printf(writer.out, "# callgrind format\nversion: 1\ncreator: qt-prof\ncmd: ");
	escape_for_terminal(writer.out, text_of(command));
	buffer_printf(
		writer.out, "\npositions: line\nevents: %s\nsummary: %" PRIu64 "\n", event, total);
	put_items(&writer, sink, items.at, items.count);
	buffer_printf(writer.out, "\ntotals: %" PRIu64 "\n", total);

	for (size_t i = 0; i < NAME_KINDS; i++)
		table_free(&writer.names[i]);
	table_free(&writer.lookalikes);
	buffer_free(&writer.scratch);
	free(writer.titles);
	free(items.at);
}
