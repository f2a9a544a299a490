/* The names that have a code: operators, and the functions and tables that the compiler makes. */
#include "sym/msvc/grammar.h"

static const struct msvc_code operators[] = {
	{ "2", " new" },
	{ "3", " delete" },
	{ "4", "=" },
	{ "5", ">>" },
	{ "6", "<<" },
	{ "7", "!" },
	{ "8", "==" },
	{ "9", "!=" },
	{ "A", "[]" },
	{ "C", "->" },
	{ "D", "*" },
	{ "E", "++" },
	{ "F", "--" },
	{ "G", "-" },
	{ "H", "+" },
	{ "I", "&" },
	{ "J", "->*" },
	{ "K", "/" },
	{ "L", "%" },
	{ "M", "<" },
	{ "N", "<=" },
	{ "O", ">" },
	{ "P", ">=" },
	{ "Q", "," },
	{ "R", "()" },
	{ "S", "~" },
	{ "T", "^" },
	{ "U", "|" },
	{ "V", "&&" },
	{ "W", "||" },
	{ "X", "*=" },
	{ "Y", "+=" },
	{ "Z", "-=" },
	{ "_0", "/=" },
	{ "_1", "%=" },
	{ "_2", ">>=" },
	{ "_3", "<<=" },
	{ "_4", "&=" },
	{ "_5", "|=" },
	{ "_6", "^=" },
	{ "_U", " new[]" },
	{ "_V", " delete[]" },
	{ "__L", " co_await" },
	{ "__M", "<=>" },
	{ "", nullptr },
};

static const struct msvc_code generated[] = {
	{ "_7", "vftable" },
	{ "_8", "vbtable" },
	{ "_9", "vcall" },
	{ "_B", "local static guard" },
	{ "_D", "vbase dtor" },
	{ "_E", "vector deleting dtor" },
	{ "_F", "default ctor closure" },
	{ "_G", "scalar deleting dtor" },
	{ "_H", "vector ctor iterator" },
	{ "_I", "vector dtor iterator" },
	{ "_J", "vector vbase ctor iterator" },
	{ "_K", "virtual displacement map" },
	{ "_L", "eh vector ctor iterator" },
	{ "_M", "eh vector dtor iterator" },
	{ "_N", "eh vector vbase ctor iterator" },
	{ "_O", "copy ctor closure" },
	{ "_R2", "RTTI Base Class Array" },
	{ "_R3", "RTTI Class Hierarchy Descriptor" },
	{ "_R4", "RTTI Complete Object Locator" },
	{ "_S", "local vftable" },
	{ "_T", "local vftable ctor closure" },
	{ "__A", "managed vector ctor iterator" },
	{ "__B", "managed vector dtor iterator" },
	{ "__C", "EH vector copy ctor iterator" },
	{ "__D", "EH vector vbase copy ctor iterator" },
	{ "__G", "vector copy ctor iterator" },
	{ "__H", "vector vbase copy constructor iterator" },
	{ "__I", "managed vector vbase copy constructor iterator" },
	{ "__J", "local static thread guard" },
	{ "", nullptr },
};

static struct text
read_plain_operator(struct msvc_parser *parser)
{
	const char *const sign = msvc_take_code(parser, operators);

	if (sign != nullptr)
		return MSVC_PRINT(parser, "operator%", text_of(sign));
	if (msvc_take(parser, "__K"))
		return MSVC_PRINT(parser, "operator \"\"%", msvc_read_word(parser));
	if (msvc_take(parser, "_R1")) {
		const struct text place = msvc_read_offsets(parser, MSVC_NOTHING, 4);

		return MSVC_PRINT(parser, "`RTTI Base Class Descriptor at (%)'", place);
	}
	return MSVC_PRINT(parser, "`%'", msvc_read_code(parser, generated));
}

struct msvc_name
msvc_read_operator(struct msvc_parser *parser)
{
	if (msvc_take(parser, "0"))
		return (struct msvc_name){ .role = MSVC_CONSTRUCTOR };
	if (msvc_take(parser, "1"))
		return (struct msvc_name){ .text = text_of("~"), .role = MSVC_CONSTRUCTOR };
	if (msvc_take(parser, "B"))
		return (struct msvc_name){ .text = text_of("operator"), .role = MSVC_CONVERSION };
	return (struct msvc_name){ .text = read_plain_operator(parser) };
}
