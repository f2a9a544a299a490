/* The qualifiers of types, of pointers and of "this". */
#include "sym/msvc/grammar.h"

static const char *const words[] = {
	"",
	" const",
	" volatile",
	" const volatile",
	" __restrict",
	" const __restrict",
	" volatile __restrict",
	" const volatile __restrict",
};

int
msvc_read_qualifiers(struct msvc_parser *parser)
{
	const int qualifiers = msvc_take_range(parser, 'A', 'D');

	if (qualifiers >= 0)
		return qualifiers;
	msvc_fail(parser);
	return 0;
}

int
msvc_take_pointer_qualifiers(struct msvc_parser *parser)
{
	msvc_take(parser, "E"); /* 64 bits wide */

	const int restricted = msvc_take(parser, "I") ? MSVC_RESTRICT : 0;

	return restricted | (msvc_take(parser, "F") ? MSVC_UNALIGNED : 0);
}

struct text
msvc_qualifier_words(int qualifiers)
{
	return text_of(words[qualifiers & (MSVC_CONST | MSVC_VOLATILE | MSVC_RESTRICT)]);
}
