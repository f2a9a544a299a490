/* Types: named ones, and the pointers and arrays that are built on others. */
#include "sym/msvc/grammar.h"

static const struct msvc_code primitives[] = {
	{ "C", "signed char" },
	{ "D", "char" },
	{ "E", "unsigned char" },
	{ "F", "short" },
	{ "G", "unsigned short" },
	{ "H", "int" },
	{ "I", "unsigned int" },
	{ "J", "long" },
	{ "K", "unsigned long" },
	{ "M", "float" },
	{ "N", "double" },
	{ "O", "long double" },
	{ "X", "void" },
	{ "_J", "__int64" },
	{ "_K", "unsigned __int64" },
	{ "_L", "__int128" },
	{ "_M", "unsigned __int128" },
	{ "_N", "bool" },
	{ "_P", "auto" },
	{ "_Q", "char8_t" },
	{ "_S", "char16_t" },
	{ "_T", "decltype(auto)" },
	{ "_U", "char32_t" },
	{ "_W", "wchar_t" },
	{ "$$T", "std::nullptr_t" },
	{ "", nullptr },
};

static const struct msvc_code keywords[] = {
	{ "T", "union" },
	{ "U", "struct" },
	{ "V", "class" },
	{ "W4", "enum" },
	{ "", nullptr },
};

static const struct msvc_code references[] = { { "A", "&" }, { "$$Q", "&&" }, { "", nullptr } };

static struct msvc_type read_type_as(struct msvc_parser *, int qualifiers);

static struct msvc_type
qualify(struct msvc_parser *parser, struct msvc_type type, int qualifiers)
{
	if (qualifiers != 0)
		type.left = MSVC_PRINT(parser, "%%", type.left, msvc_qualifier_words(qualifiers));
	return type;
}

struct text
msvc_print_type(struct msvc_parser *parser, struct msvc_type type)
{
	return type.right.length == 0 ? type.left : MSVC_PRINT(parser, "%%", type.left, type.right);
}

static struct msvc_type
read_function_pointer(struct msvc_parser *parser, struct text sign, bool has_this)
{
	const struct msvc_function function = msvc_read_function(parser, has_this);
	const struct msvc_type result = function.result;
	struct msvc_type type = {};

	type.left = MSVC_PRINT(parser, "% (% %", result.left, function.convention, sign);
	type.right = MSVC_PRINT(parser, ")%", msvc_function_type(parser, &function).right);
	return type;
}

static struct text
read_member_sign(struct msvc_parser *parser, struct text sign)
{
	return MSVC_PRINT(parser, "%::%", msvc_read_typename(parser), sign);
}

/* After the code for its sign, which is "*", "&" or "&&". */
static struct msvc_type
read_pointer(struct msvc_parser *parser, struct text sign, int qualifiers)
{
	qualifiers |= msvc_take_pointer_qualifiers(parser);

	const struct text words = msvc_qualifier_words(qualifiers);

	/* No space parts them, as in "*const". */
	if (words.length > 0)
		sign = MSVC_PRINT(parser, "%%", sign, text_after(words, 1));
	if (msvc_take(parser, "6"))
		return read_function_pointer(parser, sign, false);
	if (msvc_take(parser, "8"))
		return read_function_pointer(parser, read_member_sign(parser, sign), true);

	int target_qualifiers = msvc_take_range(parser, 'Q', 'T');

	if (target_qualifiers >= 0)
		sign = read_member_sign(parser, sign);
	else
		target_qualifiers = msvc_read_qualifiers(parser);

	struct msvc_type type = read_type_as(parser, target_qualifiers);

	if (qualifiers & MSVC_UNALIGNED)
		type.left = MSVC_PRINT(parser, "%|__unaligned ", type.left);
	type.left = MSVC_PRINT(parser, type.is_array ? "%|(%" : "%|%", type.left, sign);
	if (type.is_array)
		type.right = MSVC_PRINT(parser, ")%", type.right);
	type.is_array = false;
	return type;
}

static struct msvc_type
read_array(struct msvc_parser *parser, int qualifiers)
{
	struct text bounds = MSVC_NOTHING;

	for (uint64_t rank = msvc_read_count(parser); rank > 0 && !parser->failed; rank--) {
		const struct text bound = msvc_read_number(parser);

		bounds = MSVC_PRINT(parser, text_is(bound, "0") ? "%[]" : "%[%]", bounds, bound);
	}
	if (msvc_take(parser, "$$C"))
		qualifiers |= msvc_read_qualifiers(parser);

	struct msvc_type type = read_type_as(parser, qualifiers);

	type.right = MSVC_PRINT(parser, "%%", bounds, type.right);
	type.is_array = true;
	return type;
}

static struct text
read_named_type(struct msvc_parser *parser)
{
	const char *const keyword = msvc_take_code(parser, keywords);

	if (keyword != nullptr)
		return MSVC_PRINT(parser, "% %", text_of(keyword), msvc_read_typename(parser));
	/* clang's "<auto>" and "<decltype-auto>". */
	if (msvc_take(parser, "?"))
		return msvc_read_typename(parser);
	return msvc_read_code(parser, primitives);
}

static struct msvc_type
read_any_type(struct msvc_parser *parser, int qualifiers)
{
	const int pointer_qualifiers = msvc_take_range(parser, 'P', 'S');

	if (pointer_qualifiers >= 0)
		return read_pointer(parser, text_of("*"), qualifiers | pointer_qualifiers);

	const char *const reference = msvc_take_code(parser, references);

	if (reference != nullptr)
		return read_pointer(parser, text_of(reference), qualifiers);
	if (msvc_take(parser, "Y"))
		return read_array(parser, qualifiers);

	const bool has_this = msvc_take(parser, "$$A8@@");

	if (has_this || msvc_take(parser, "$$A6")) {
		const struct msvc_function function = msvc_read_function(parser, has_this);

		return msvc_function_type(parser, &function);
	}
	return qualify(parser, (struct msvc_type){ .left = read_named_type(parser) }, qualifiers);
}

static struct msvc_type
read_type_as(struct msvc_parser *parser, int qualifiers)
{
	if (!msvc_descend(parser))
		return (struct msvc_type){};

	const struct msvc_type type = read_any_type(parser, qualifiers);

	msvc_ascend(parser);
	return type;
}

struct msvc_type
msvc_read_type(struct msvc_parser *parser)
{
	return read_type_as(parser, 0);
}

struct msvc_type
msvc_read_qualified_type(struct msvc_parser *parser)
{
	return read_type_as(parser, msvc_read_qualifiers(parser));
}

struct msvc_type
msvc_read_result_type(struct msvc_parser *parser)
{
	return msvc_take(parser, "?") ? msvc_read_qualified_type(parser) : msvc_read_type(parser);
}

struct msvc_type
msvc_read_variable_type(struct msvc_parser *parser)
{
	const int code = msvc_peek(parser, 0);
	const bool is_reference = code == 'A' || text_starts(parser->rest, "$$Q");
	const bool is_pointer = is_reference || (code >= 'P' && code <= 'S');
	const struct msvc_type type = msvc_read_type(parser);

	/* After a pointer, these only repeat what its type said of the target. */
	msvc_take_pointer_qualifiers(parser);
	if (msvc_take_range(parser, 'Q', 'T') >= 0) {
		msvc_read_typename(parser);
		return type;
	}

	const int qualifiers = msvc_read_qualifiers(parser);

	return is_pointer ? type : qualify(parser, type, qualifiers);
}
