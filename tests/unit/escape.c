#include "tsv/escape.h"

#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

#include "check.h"

constexpr int PIECES = 24;
constexpr int TRIALS = 100000;

static void
add_random_piece(struct buffer *text)
{
	static const char *const pieces[] = { "plain words ", "\\", "\t", "\n", "\r", "\"", "-",
		"?", ";", "é", "€", "😀" };

	if (random_below(3) == 0)
		buffer_add_byte(text, (char)random_below(256));
	else
		buffer_add(text, text_of(pieces[random_below(countof(pieces))]));
}

static void
unescape(const char *field, struct buffer *text)
{
	static const char letters[] = "tnr\\";

	while (*field != '\0') {
		if (*field != '\\') {
			buffer_add_byte(text, *field++);
		} else if (field[1] == 'x') {
			buffer_add_byte(text,
				(char)strtol((char[]){ field[2], field[3], '\0' }, nullptr, 16));
			field += 4;
		} else {
			buffer_add_byte(text, "\t\n\r\\"[strchr(letters, field[1]) - letters]);
			field += 2;
		}
	}
}

static void
check_printable(const char *field)
{
	wchar_t wide[PIECES * 16];
	const size_t count = mbstowcs(wide, field, countof(wide));

	CHECK(count != (size_t)-1 && count > 0 && field[0] != '"' && strcmp(field, "?") != 0);
	for (size_t i = 0; i < count; i++)
		CHECK(wide[i] >= ' ' && wide[i] != ';' && (wide[i] < 0x7f || wide[i] > 0x9f) &&
			wide[i] <= 0x10ffff);
}

int
main(void)
{
	CHECK(setlocale(LC_CTYPE, "C.UTF-8") != nullptr);
	for (int trial = 0; trial < TRIALS; trial++) {
		struct buffer text = {};
		struct buffer field = {};
		struct buffer again = {};

		for (uint64_t pieces = random_below(PIECES); pieces > 0; pieces--)
			add_random_piece(&text);
		escape_field(&field, buffer_text(&text), ';');
		buffer_add_byte(&field, '\0');
		check_printable(field.bytes);
		if (strcmp(field.bytes, "-") != 0)
			unescape(field.bytes, &again);
		CHECK(text_equal(buffer_text(&text), buffer_text(&again)));
		buffer_free(&text);
		buffer_free(&field);
		buffer_free(&again);
	}
	return 0;
}
