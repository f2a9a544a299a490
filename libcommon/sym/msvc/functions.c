/* The types of functions: convention, result and parameters. */
#include "sym/msvc/grammar.h"

static const struct msvc_code this_references[] = { { "G", " &" }, { "H", " &&" },
	{ "", nullptr } };

/* The second code of each pair once marked an exported function. */
static const struct msvc_code conventions[] = {
	{ "A", "__cdecl" },
	{ "B", "__cdecl" },
	{ "C", "__pascal" },
	{ "D", "__pascal" },
	{ "E", "__thiscall" },
	{ "F", "__thiscall" },
	{ "G", "__stdcall" },
	{ "H", "__stdcall" },
	{ "I", "__fastcall" },
	{ "J", "__fastcall" },
	{ "M", "__clrcall" },
	{ "N", "__clrcall" },
	{ "Q", "__vectorcall" },
	{ "", nullptr },
};

static struct text
read_parameter(struct msvc_parser *parser)
{
	struct msvc_references *const known = parser->references;
	const char *const start = parser->rest.bytes;
	const int index = msvc_take_range(parser, '0', '9');

	if (index >= (int)known->parameter_count)
		return msvc_fail(parser);
	if (index >= 0)
		return known->parameters[index];

	const struct text parameter = msvc_print_type(parser, msvc_read_type(parser));

	/* A reference to a type of one letter would save nothing. */
	if (parser->rest.bytes - start > 1 && known->parameter_count < MSVC_REFERENCES)
		known->parameters[known->parameter_count++] = parameter;
	return parameter;
}

static struct text
read_parameters(struct msvc_parser *parser)
{
	struct text list = MSVC_NOTHING;

	if (msvc_take(parser, "X"))
		return text_of("void");
	while (msvc_list_goes_on(parser)) {
		if (msvc_take(parser, "Z"))
			return msvc_append(parser, list, text_of("..."));
		list = msvc_append(parser, list, read_parameter(parser));
	}
	return list;
}

struct text
msvc_read_convention(struct msvc_parser *parser)
{
	return msvc_read_code(parser, conventions);
}

struct msvc_function
msvc_read_function(struct msvc_parser *parser, bool has_this)
{
	struct msvc_function function = {};
	const char *reference = nullptr;
	int qualifiers = 0;

	if (has_this) {
		qualifiers = msvc_take_pointer_qualifiers(parser);
		reference = msvc_take_code(parser, this_references);
		qualifiers |= msvc_read_qualifiers(parser);
	}
	function.convention = msvc_read_convention(parser);
	if (!msvc_take(parser, "@"))
		function.result = msvc_read_result_type(parser);
	function.parameters = read_parameters(parser);

	struct text words = msvc_qualifier_words(qualifiers);

	if (qualifiers & MSVC_UNALIGNED)
		words = MSVC_PRINT(parser, "% __unaligned", words);
	if (msvc_take(parser, "_E"))
		words = MSVC_PRINT(parser, "% noexcept", words);
	else
		msvc_expect(parser, "Z");
	if (reference != nullptr)
		words = MSVC_PRINT(parser, "%%", words, text_of(reference));
	function.qualifiers = words;
	return function;
}

struct msvc_type
msvc_function_type(struct msvc_parser *parser, const struct msvc_function *function)
{
	const struct msvc_type result = function->result;
	const struct text parameters = function->parameters;
	struct msvc_type type = { .left = function->convention };

	if (result.left.length > 0)
		type.left = MSVC_PRINT(parser, "% %", result.left, function->convention);
	type.right = MSVC_PRINT(parser, "(%)%%", parameters, function->qualifiers, result.right);
	return type;
}
