/* Write random integers and strings as JSON, and read them back, whole and cut short. */
#include "io/json.h"

#include <inttypes.h>

#include "check.h"

constexpr size_t COUNT = 50000;
constexpr size_t STRING_REPEATS = 100000;

static int64_t numbers[COUNT];
static size_t ends[COUNT]; /* just past the comma or bracket after each */

static void
invent(struct buffer *text)
{
	static const char *const spaces[] = { "", "", "", "", " ", "\r\n" };

	buffer_printf(text, "\xef\xbb\xbf{\"skipped\":[{\"a\":null},true,\"1,\"],\"numbers\":[");
	for (size_t i = 0; i < COUNT; i++) {
		numbers[i] = (int64_t)(random_word() >> (random_below(999) == 0 ? 1 : 40));
		numbers[i] *= random_below(9) == 0 ? -1 : 1;
		buffer_printf(text, "%s%" PRId64 "%s%s%c", spaces[random_below(countof(spaces))],
			numbers[i], random_below(9999) == 0 ? ".0" : "",
			spaces[random_below(countof(spaces))], i + 1 < COUNT ? ',' : ']');
		ends[i] = text->length;
	}
	buffer_printf(text, ",\"string\":\"");
	for (size_t i = 0; i < STRING_REPEATS; i++)
		buffer_printf(text, "1,\\ud83d\\ude00");
	buffer_printf(text, "\"}\n");
}

/* Returns how many numbers came. */
static size_t
read_back(struct text text, struct cursor *cursor)
{
	cursor_start(cursor, input_of_text("test", text));

	struct json *const json = json_open(cursor);
	size_t count = 0;
	int64_t batch[100];

	json_enter(json, JSON_OBJECT);
	for (struct text key; json_next_key(json, &key);)
		if (text_is(key, "numbers")) {
			json_enter(json, JSON_ARRAY);
			for (size_t got; (got = json_integers(json, batch, countof(batch))) > 0;)
				for (size_t i = 0; i < got; i++, count++)
					CHECK(count < COUNT && batch[i] == numbers[count]);
		} else if (text_is(key, "string")) {
			const struct text string = json_string(json);

			CHECK(cursor_failed(cursor) ||
				(string.length == 6 * STRING_REPEATS && text_ends(string, "1,😀")));
		} else {
			json_skip(json);
		}
	json_finish(json);
	json_close(json);
	return count;
}

static void
check_failure(struct text text, size_t count, uint64_t offset, const char *problem)
{
	struct cursor cursor;

	CHECK(read_back(text, &cursor) == count);
	CHECK(strstr(cursor.problem, problem) != nullptr && cursor.record_offset == offset);
	cursor_close(&cursor);
}

int
main(void)
{
	AUTO_BUFFER struct buffer text = {};
	struct cursor cursor;

	invent(&text);
	CHECK(read_back(buffer_text(&text), &cursor) == COUNT && !cursor_failed(&cursor));
	cursor_close(&cursor);
	for (size_t i = 7; i < COUNT; i += 4999) {
		check_failure((struct text){ text.bytes, ends[i] + 1 }, i + 1, ends[i] + 1, "ends");

		const char kept = text.bytes[ends[i]];

		text.bytes[ends[i]] = 'x';
		check_failure(buffer_text(&text), i + 1, ends[i] + 1, "bad JSON: invalid char");
		text.bytes[ends[i]] = kept;
	}
	check_failure(text_of("{\"numbers\":7}"), 0, 12, "an array was expected");
	check_failure(text_of("{} {"), 0, 4, "trailing garbage");
	text.length = 0;
	buffer_printf(&text, "{\"\":");
	buffer_fill(&text, '[', 2 * JSON_DEPTH_LIMIT);
	check_failure(buffer_text(&text), 0, 4 + JSON_DEPTH_LIMIT, "nested");
}
