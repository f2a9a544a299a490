/* Template arguments: types, numbers, addresses and pointers to members. */
#include "sym/msvc/grammar.h"

/* Empty packs, and the mark between two packs. */
static const struct msvc_code blanks[] = {
	{ "$S", "" },
	{ "$$V", "" },
	{ "$$$V", "" },
	{ "$$Z", "" },
	{ "", nullptr },
};

/* The more complex the inheritance of a class, the more offsets a pointer to its member has. */
static const struct member_pointer {
	bool has_function;
	unsigned offsets;
} member_pointers['J' - 'F' + 1] = {
	{ false, 2 }, /* F */
	{ false, 3 }, /* G */
	{ true, 1 },  /* H */
	{ true, 2 },  /* I */
	{ true, 3 },  /* J */
};

static struct text
read_member_pointer(struct msvc_parser *parser, const struct member_pointer *form)
{
	struct text fields = MSVC_NOTHING;

	/* A null pointer names no function. */
	if (form->has_function && msvc_peek(parser, 0) == '?')
		fields = msvc_read_signature(parser);
	for (unsigned i = 0; i < form->offsets; i++)
		fields = msvc_append(parser, fields, msvc_read_number(parser));
	return MSVC_PRINT(parser, "{%}", fields);
}

static struct text
read_value(struct msvc_parser *parser)
{
	if (msvc_take(parser, "0"))
		return msvc_read_number(parser);
	if (msvc_take(parser, "1"))
		return MSVC_PRINT(parser, "&%", msvc_read_signature(parser));
	if (msvc_take(parser, "E"))
		return msvc_read_signature(parser);

	const int form = msvc_take_range(parser, 'F', 'J');

	return form >= 0 ? read_member_pointer(parser, &member_pointers[form]) : msvc_fail(parser);
}

/* Empty for a blank. */
static struct text
read_argument(struct msvc_parser *parser)
{
	if (msvc_take_code(parser, blanks) != nullptr)
		return MSVC_NOTHING;
	if (msvc_take(parser, "$$Y"))
		return msvc_read_typename(parser);
	if (msvc_take(parser, "$$C"))
		return msvc_print_type(parser, msvc_read_qualified_type(parser));

	/* A value starts with just one "$". */
	const bool is_value = msvc_peek(parser, 1) != '$' && msvc_take(parser, "$");

	if (!is_value) {
		msvc_take(parser, "$$B"); /* announces an array */
		return msvc_print_type(parser, msvc_read_type(parser));
	}
	/* The value of an "auto" parameter has its type before it. */
	if (msvc_take(parser, "M"))
		msvc_read_type(parser);
	return read_value(parser);
}

struct text
msvc_read_arguments(struct msvc_parser *parser)
{
	struct text list = MSVC_NOTHING;

	while (msvc_list_goes_on(parser)) {
		const struct text argument = read_argument(parser);

		if (argument.length > 0)
			list = msvc_append(parser, list, argument);
	}
	return list;
}
