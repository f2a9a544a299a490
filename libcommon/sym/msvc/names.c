/* Names, their scopes, and references back to them. */
#include "sym/msvc/grammar.h"

static struct msvc_name read_unscoped_name(struct msvc_parser *);

/*
 * Let a digit stand for the name that was read since start. Names differ by their spelling, as all
 * anonymous namespaces print alike.
 */
static struct text
enter_name(struct msvc_parser *parser, const char *start, struct text name)
{
	struct msvc_references *const known = parser->references;
	const struct text spelling = { start, (size_t)(parser->rest.bytes - start) };

	if (known->name_count == MSVC_REFERENCES)
		return name;
	for (size_t i = 0; i < known->name_count; i++)
		if (text_equal(known->spellings[i], spelling))
			return name;
	known->spellings[known->name_count] = spelling;
	known->names[known->name_count++] = name;
	return name;
}

static struct text
recall_name(struct msvc_parser *parser, size_t index)
{
	if (index >= parser->references->certain_count)
		return msvc_fail(parser);
	if (index < parser->references->name_count)
		return parser->references->names[index];
	parser->missed_name = true;
	return msvc_fail(parser);
}

/* After its "?$". */
static struct msvc_name
read_template(struct msvc_parser *parser)
{
	if (!msvc_descend(parser))
		return (struct msvc_name){};

	struct msvc_references *const outer = parser->references;
	struct msvc_references inner;

	inner.name_count = inner.parameter_count = 0;
	inner.certain_count = MSVC_REFERENCES;
	parser->references = &inner;

	struct msvc_name name = read_unscoped_name(parser);

	name.arguments = MSVC_PRINT(parser, "<%>", msvc_read_arguments(parser));
	parser->references = outer;
	msvc_ascend(parser);
	return name;
}

static struct text
print_instance(struct msvc_parser *parser, struct msvc_name name)
{
	return MSVC_PRINT(parser, "%%", name.text, name.arguments);
}

/* A word, a template instance, or a reference to either. */
static struct text
read_fragment(struct msvc_parser *parser)
{
	const char *const start = parser->rest.bytes;
	const int index = msvc_take_range(parser, '0', '9');

	if (index >= 0)
		return recall_name(parser, (size_t)index);
	if (!msvc_take(parser, "?$"))
		return enter_name(parser, start, msvc_read_word(parser));

	const struct msvc_name name = read_template(parser);

	if (name.role != MSVC_PLAIN)
		return msvc_fail(parser);
	return enter_name(parser, start, print_instance(parser, name));
}

static struct msvc_name
read_unscoped_name(struct msvc_parser *parser)
{
	const char *const start = parser->rest.bytes;

	if (msvc_take(parser, "?$")) {
		const struct msvc_name name = read_template(parser);

		if (parser->is_old_style)
			enter_name(parser, start, print_instance(parser, name));
		return name;
	}
	if (msvc_take(parser, "?"))
		return msvc_read_operator(parser);
	return (struct msvc_name){ .text = read_fragment(parser) };
}

/* MSVC lets a digit stand for one, and clang does not. Only clang writes the hash in capitals. */
static struct text
read_anonymous_namespace(struct msvc_parser *parser, const char *start)
{
	const struct text name = text_of("`anonymous namespace'");
	const struct text word = msvc_read_word(parser);
	struct msvc_references *const known = parser->references;
	bool is_msvc = !text_starts(word, "A0x");

	for (size_t i = strlen("A0x"); !is_msvc && i < word.length; i++) {
		if (word.bytes[i] >= 'A' && word.bytes[i] <= 'F')
			return name;
		is_msvc = word.bytes[i] >= 'a';
	}
	if (!is_msvc && known->name_count < known->certain_count)
		known->certain_count = known->name_count;
	return enter_name(parser, start, name);
}

static struct text
read_scope(struct msvc_parser *parser)
{
	const char *const start = parser->rest.bytes;

	if (msvc_peek(parser, 1) == '$' || !msvc_take(parser, "?"))
		return read_fragment(parser);
	if (msvc_peek(parser, 0) == 'A')
		return read_anonymous_namespace(parser, start);

	const struct text block = msvc_read_number(parser);

	msvc_expect(parser, "?");
	return MSVC_PRINT(parser, "`%'::`%'", msvc_read_signature(parser), block);
}

/* Scopes come innermost first. */
static struct text
read_scopes_around(struct msvc_parser *parser, struct text name)
{
	while (msvc_list_goes_on(parser))
		name = MSVC_PRINT(parser, "%::%", read_scope(parser), name);
	return name;
}

struct text
msvc_read_typename(struct msvc_parser *parser)
{
	return read_scopes_around(parser, read_fragment(parser));
}

struct msvc_name
msvc_read_symbol_name(struct msvc_parser *parser)
{
	const struct msvc_name name = read_unscoped_name(parser);
	struct text text = name.text;

	if (name.role == MSVC_CONSTRUCTOR) {
		const struct text owner = read_scope(parser);

		text = MSVC_PRINT(parser, "%::%%%", owner, name.text, owner, name.arguments);
	} else if (name.arguments.length > 0) {
		text = print_instance(parser, name);
	}
	return (struct msvc_name){ .text = read_scopes_around(parser, text), .role = name.role };
}
