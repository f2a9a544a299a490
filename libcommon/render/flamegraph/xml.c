#include "render/flamegraph/xml.h"

#include "tsv/escape.h"

void
xml_add_text(struct buffer *xml, struct text text)
{
	static const struct {
		const char *plain, *spelled;
	} specials[] = {
		{ "<", "&lt;" },
		{ ">", "&gt;" },
		{ "&", "&amp;" },
		/* XML has no way to write U+FFFE and U+FFFF. */
		{ "\xef\xbf\xbe", "\\xef\\xbf\\xbe" },
		{ "\xef\xbf\xbf", "\\xef\\xbf\\xbf" },
	};
	struct buffer printable = {};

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
			is_special ? text_of(specials[i].spelled) : (struct text){ rest, length });
		rest += length;
	}
	buffer_free(&printable);
}

/* Take characters while they fit, and count their cells. From U+3000 on most fill two. */
static size_t
measure(struct text *xml, size_t limit)
{
	size_t cells = 0;
	bool in_entity = false;

	for (size_t i = 0; i < xml->length; i++) {
		const uint8_t byte = (uint8_t)xml->bytes[i];
		const size_t width = in_entity || (byte & 0xc0) == 0x80 ? 0 : 1 + (byte >= 0xe3);

		if (cells + width > limit) {
			xml->length = i;
			break;
		}
		cells += width;
		in_entity = byte == '&' || (in_entity && byte != ';');
	}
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
