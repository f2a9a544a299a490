/*
 * What the readers of a decorated C++ name share: the input, the back-references and the memory for
 * printed text. Failure is sticky. It empties the input, so the readers run out without checking.
 */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/compiler.h"
#include "base/text.h"

/* Types, templates and symbols inside each other. */
constexpr size_t MSVC_DEPTH_LIMIT = 512;
/* Back-references let a short name expand exponentially. These bound one text, and all. */
constexpr size_t MSVC_TEXT_LIMIT = 1 << 20;
constexpr size_t MSVC_MEMORY_LIMIT = 16 << 20;
/* A back-reference is one digit. */
constexpr int MSVC_REFERENCES = 10;

/* What digits stand for. Each template has its own. */
struct msvc_references {
	size_t name_count;
	size_t parameter_count;
	size_t certain_count; /* later names have other digits, depending on the compiler */
	struct text spellings[MSVC_REFERENCES]; /* of the names, as decorated */
	struct text names[MSVC_REFERENCES];
	struct text parameters[MSVC_REFERENCES];
};

struct msvc_parser {
	struct text rest;
	struct msvc_references *references;
	bool is_old_style; /* the template that names a symbol can be referred to */
	bool failed;
	bool missed_name; /* it failed at a reference to a name that was never entered */
	unsigned depth;
	size_t printed_bytes;
	struct arena overflow;
	struct msvc_references outermost;
	char scratch[4096]; /* spares most names an allocation */
};

/* A row of a table that ends with an empty code. */
struct msvc_code {
	char code[8];
	const char *meaning;
};

#define MSVC_NOTHING ((struct text){ "", 0 })

/* Every text that the parser gives lasts until msvc_finish. */
void msvc_start(struct msvc_parser *, struct text name, bool is_old_style);
void msvc_finish(struct msvc_parser *);

/* Returns an empty text, for the caller to return. */
struct text msvc_fail(struct msvc_parser *);

/* Go one level deeper, or fail. Only success is paired with msvc_ascend. */
[[nodiscard]] bool msvc_descend(struct msvc_parser *);

static inline void
msvc_ascend(struct msvc_parser *parser)
{
	parser->depth--;
}

/* A byte further on, or 0 past the end. */
static inline int
msvc_peek(const struct msvc_parser *parser, size_t ahead)
{
	return ahead < parser->rest.length ? (unsigned char)parser->rest.bytes[ahead] : 0;
}

/* Each "take" moves past something if it comes next. Each "read" fails if it does not. */
static inline bool
msvc_take(struct msvc_parser *parser, const char *code)
{
	if (!text_starts(parser->rest, code))
		return false;
	parser->rest = text_after(parser->rest, strlen(code));
	return true;
}

/* One byte of a range: its distance from the lowest, or -1. */
static inline int
msvc_take_range(struct msvc_parser *parser, char lowest, char highest)
{
	const int byte = msvc_peek(parser, 0);

	if (byte < lowest || byte > highest)
		return -1;
	parser->rest = text_after(parser->rest, 1);
	return byte - lowest;
}

static inline void
msvc_expect(struct msvc_parser *parser, const char *code)
{
	if (!msvc_take(parser, code))
		msvc_fail(parser);
}

/* Whether a list has another item. If not, this takes the "@" that ends it. */
static inline bool
msvc_list_goes_on(struct msvc_parser *parser)
{
	return !parser->failed && !msvc_take(parser, "@");
}

/* The meaning of the first code in the table that comes next. Taking none gives NULL. */
const char *msvc_take_code(struct msvc_parser *, const struct msvc_code *table);
struct text msvc_read_code(struct msvc_parser *, const struct msvc_code *table);

/* The bytes before the next "@", of which there must be some. */
struct text msvc_read_word(struct msvc_parser *);

/* A number, in decimal. */
struct text msvc_read_number(struct msvc_parser *);

/* Add to a list a number of offsets, whose sign may be in bit 31. */
struct text msvc_read_offsets(struct msvc_parser *, struct text list, unsigned count);

/* A number that cannot be negative. */
uint64_t msvc_read_count(struct msvc_parser *);

/*
 * A new text. In the pattern, "%" is the next of the texts, and "|" is a space if it comes after a
 * letter, a digit or ">".
 */
#define MSVC_PRINT(parser, pattern, ...) \
	msvc_print(parser, pattern, (const struct text[]){ __VA_ARGS__ })
struct text msvc_print(struct msvc_parser *, const char *pattern, const struct text *texts);

/* "list, item", or the item if it is the first. */
struct text msvc_append(struct msvc_parser *, struct text list, struct text item);
