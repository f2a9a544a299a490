/* Whole symbols: a name, and then an encoding that says what it names. */
#include "sym/msvc/grammar.h"

constexpr int HASH_DIGITS = 32;

/* The codes A to X run through these in pairs, once for each access. */
enum member_kind { ORDINARY, STATIC, VIRTUAL, THUNK, MEMBER_KINDS };

static const char *const accesses[] = { "private: ", "protected: ", "public: " };
static const char *const member_words[MEMBER_KINDS] = { "", "static ", "virtual ", "virtual " };

static const struct msvc_code variables[] = {
	{ "0", "private: static " },
	{ "1", "protected: static " },
	{ "2", "public: static " },
	{ "3", "" }, /* global */
	{ "4", "" }, /* local */
	{ "", nullptr },
};

static const struct msvc_code initializers[] = {
	{ "?__E", "dynamic initializer" },
	{ "?__F", "dynamic atexit destructor" },
	{ "", nullptr },
};

/* The parts of a signature, kept apart because most callers want only the name. */
struct symbol {
	struct text name;
	bool is_thunk;
	struct text access;
	struct text storage;
	struct text adjustment; /* what a thunk does to "this" */
	bool is_function;
	struct msvc_function function;
	struct msvc_type type; /* of anything else */
};

static void
read_function(struct msvc_parser *parser, struct symbol *symbol, bool has_this)
{
	symbol->is_function = true;
	symbol->function = msvc_read_function(parser, has_this);
}

static void
read_adjustment(struct msvc_parser *parser, struct symbol *symbol, const char *kind, unsigned count)
{
	const struct text offsets = msvc_read_offsets(parser, MSVC_NOTHING, count);

	symbol->is_thunk = true;
	symbol->adjustment = MSVC_PRINT(parser, "`%{%}'", text_of(kind), offsets);
}

static void
read_member(struct msvc_parser *parser, struct symbol *symbol, int pair)
{
	const int kind = pair % MEMBER_KINDS;

	symbol->access = text_of(accesses[pair / MEMBER_KINDS]);
	symbol->storage = text_of(member_words[kind]);
	if (kind == THUNK)
		read_adjustment(parser, symbol, "adjustor", 1);
	read_function(parser, symbol, kind != STATIC);
}

/* The thunk into a class with a virtual base, after its "$". */
static void
read_displacing_thunk(struct msvc_parser *parser, struct symbol *symbol)
{
	const bool is_extended = msvc_take(parser, "R");
	const int code = msvc_take_range(parser, '0', '5');

	if (code < 0) {
		msvc_fail(parser);
		return;
	}
	symbol->access = text_of(accesses[code / 2]);
	symbol->storage = text_of(member_words[THUNK]);
	if (is_extended)
		read_adjustment(parser, symbol, "vtordispex", 4);
	else
		read_adjustment(parser, symbol, "vtordisp", 2);
	read_function(parser, symbol, true);
}

/* The thunk that calls through a slot of the virtual table, after its "$B". */
static void
read_virtual_call(struct msvc_parser *parser, struct symbol *symbol)
{
	symbol->is_thunk = true;
	symbol->name = MSVC_PRINT(parser, "%{%, {flat}}", symbol->name, msvc_read_number(parser));
	msvc_expect(parser, "A");
	symbol->type.left = msvc_read_convention(parser);
}

static void
read_guard(struct msvc_parser *parser, struct symbol *symbol)
{
	const int next = msvc_peek(parser, 0);

	if ((next >= '0' && next <= '9') || (next >= 'A' && next <= 'P'))
		symbol->name = MSVC_PRINT(parser, "%{%}", symbol->name, msvc_read_number(parser));
}

/* The bases that a table is for are no part of its name, and no signature holds a table. */
static void
skip_table(struct msvc_parser *parser)
{
	if (msvc_take_range(parser, 'A', 'D') < 0)
		msvc_fail(parser);
	while (msvc_list_goes_on(parser))
		msvc_read_typename(parser);
}

static void
read_function_encoding(struct msvc_parser *parser, struct symbol *symbol)
{
	if (msvc_take(parser, "$$J0"))
		symbol->storage = text_of("extern \"C\" ");

	const int member = msvc_take_range(parser, 'A', 'X');

	if (member >= 0)
		read_member(parser, symbol, member / 2);
	else if (msvc_take_range(parser, 'Y', 'Z') >= 0)
		read_function(parser, symbol, false);
	else if (msvc_take(parser, "$B"))
		read_virtual_call(parser, symbol);
	else if (msvc_take(parser, "$"))
		read_displacing_thunk(parser, symbol);
	else
		msvc_fail(parser);
}

static void
read_encoding(struct msvc_parser *parser, struct symbol *symbol)
{
	const char *const storage = msvc_take_code(parser, variables);

	if (storage != nullptr) {
		symbol->storage = text_of(storage);
		symbol->type = msvc_read_variable_type(parser);
	} else if (msvc_take(parser, "5")) {
		read_guard(parser, symbol);
	} else if (msvc_take_range(parser, '6', '7') >= 0) {
		skip_table(parser);
	} else if (msvc_take(parser, "9")) {
		symbol->storage = text_of("extern \"C\" ");
	} else if (!msvc_take(parser, "8")) { /* RTTI data has nothing more */
		read_function_encoding(parser, symbol);
	}
}

/* What stands for a name of more than 4,096 bytes, after its "??@". It stays as it is. */
static struct text
read_hash(struct msvc_parser *parser)
{
	const struct text hash = msvc_read_word(parser);
	const bool is_locator = msvc_take(parser, "??_R4@");

	if (hash.length != HASH_DIGITS)
		return msvc_fail(parser);
	return MSVC_PRINT(parser, is_locator ? "??@%@??_R4@" : "??@%@", hash);
}

/* The width of its characters, its size, a checksum, and its first bytes. */
static struct text
read_string(struct msvc_parser *parser)
{
	if (msvc_take_range(parser, '0', '9') < 0)
		return msvc_fail(parser);
	msvc_read_count(parser);
	msvc_read_count(parser);
	if (!msvc_take(parser, "@"))
		msvc_read_word(parser);
	return text_of("`string'");
}

/* A static member is given as a whole symbol, and any other variable by its name. */
static struct text
read_initializer_name(struct msvc_parser *parser, struct text purpose)
{
	if (msvc_peek(parser, 0) != '?' || msvc_peek(parser, 1) == '$')
		return MSVC_PRINT(parser, "`% for '%''", purpose, msvc_read_typename(parser));

	const struct text member = msvc_read_signature(parser);

	msvc_expect(parser, "@@");
	return MSVC_PRINT(parser, "`% for `%''", purpose, member);
}

static void
read_declaration(struct msvc_parser *parser, struct symbol *symbol)
{
	const struct msvc_name name = msvc_read_symbol_name(parser);

	symbol->name = name.text;
	read_encoding(parser, symbol);
	if (name.role != MSVC_CONVERSION)
		return;

	const struct text target = msvc_print_type(parser, symbol->function.result);

	if (target.length == 0)
		msvc_fail(parser);
	symbol->name = MSVC_PRINT(parser, "% %", symbol->name, target);
}

static void
read_symbol(struct msvc_parser *parser, struct symbol *symbol)
{
	msvc_expect(parser, "?");
	if (!msvc_descend(parser))
		return;

	const char *const purpose = msvc_take_code(parser, initializers);

	if (purpose != nullptr) {
		symbol->name = read_initializer_name(parser, text_of(purpose));
		read_function_encoding(parser, symbol);
	} else if (msvc_take(parser, "?@")) {
		symbol->name = read_hash(parser);
	} else if (msvc_take(parser, "?_C@_")) {
		symbol->name = read_string(parser);
	} else if (msvc_take(parser, "?_R0")) {
		symbol->name = text_of("`RTTI Type Descriptor'");
		symbol->type = msvc_read_result_type(parser);
		msvc_expect(parser, "@8");
	} else {
		read_declaration(parser, symbol);
	}
	msvc_ascend(parser);
}

struct text
msvc_read_qualified_name(struct msvc_parser *parser)
{
	struct symbol symbol = {};

	read_symbol(parser, &symbol);
	return symbol.name;
}

struct text
msvc_read_signature(struct msvc_parser *parser)
{
	struct symbol symbol = {};

	read_symbol(parser, &symbol);
	if (symbol.is_function)
		symbol.type = msvc_function_type(parser, &symbol.function);

	const struct text thunk = text_of(symbol.is_thunk ? "[thunk]: " : "");
	const struct text lead = MSVC_PRINT(parser, "%%%", thunk, symbol.access, symbol.storage);
	const struct text name = MSVC_PRINT(parser, "%%", symbol.name, symbol.adjustment);

	return MSVC_PRINT(parser, "%%|%%", lead, symbol.type.left, name, symbol.type.right);
}
