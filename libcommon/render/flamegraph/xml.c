#include "render/flamegraph/xml.h"

#include "base/unicode.h"
#include "tsv/escape.h"

void
xml_add_text(struct buffer *xml, struct text text)
{
	static const struct {
		const char *plain, *escaped;
	} specials[] = {
		{ "<", "&lt;" },
		{ ">", "&gt;" },
		{ "&", "&amp;" },
		/* XML has no way to write U+FFFE and U+FFFF. */
		{ "\xef\xbf\xbe", "\\xef\\xbf\\xbe" },
		{ "\xef\xbf\xbf", "\\xef\\xbf\\xbf" },
	};
	AUTO_BUFFER struct buffer printable = {};

	escape_for_terminal(&printable, text);
	buffer_add_byte(&printable, '\0');
	for (const char *rest = printable.bytes; *rest != '\0';) {
		size_t i = 0;

		while (i < countof(specials) &&
			strncmp(rest, specials[i].plain, strlen(specials[i].plain)) != 0)
			i++;

		const bool is_special = i < countof(specials);
		const size_t length = is_special ? strlen(specials[i].plain) :
						   1 + strcspn(rest + 1, "<>&\xef");

		buffer_add(xml,
			is_special ? text_of(specials[i].escaped) : (struct text){ rest, length });
		rest += length;
	}
}

/* Take characters while they fit, and count their cells. An entity fills one. */
static size_t
measure(struct text *xml, size_t limit)
{
	size_t cells = 0;
	size_t taken = 0;

	while (taken < xml->length) {
		struct text rest = text_after(*xml, taken);
		struct text plain;

		(void)text_split(&rest, '&', &plain);

		const struct text fitting = utf8_prefix(plain, limit - cells);

		cells += utf8_width(fitting);
		taken += fitting.length;
		if (fitting.length < plain.length || cells == limit ||
			!text_split(&rest, ';', &plain))
			break;
		cells++;
		taken += plain.length + strlen("&;");
	}
	xml->length = taken;
	return cells;
}

size_t
xml_width(struct text xml)
{
	return measure(&xml, SIZE_MAX);
}

struct text
xml_start_within(struct text xml, size_t cells)
{
	measure(&xml, cells);
	return xml;
}

void
xml_add_quoted(struct buffer *xml, struct text text)
{
	for (struct text part; text_split(&text, '"', &part);) {
		xml_add_text(xml, part);
		if (text.bytes != nullptr)
			buffer_add(xml, text_of("&quot;"));
	}
}
