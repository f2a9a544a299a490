/* The parts of a decorated C++ name, which hold one another. Each reader gives printed text. */
#pragma once

#include "sym/msvc/parser.h"

/* operators.c */

/* Some names are completed by what follows them. */
enum msvc_role { MSVC_PLAIN, MSVC_CONSTRUCTOR, MSVC_CONVERSION };

struct msvc_name {
	struct text text;      /* for a constructor "", for a destructor "~" */
	struct text arguments; /* of a template, with their brackets */
	enum msvc_role role;
};

/* After its "?". */
struct msvc_name msvc_read_operator(struct msvc_parser *);

/* names.c */

/* A fragment with its scopes. */
struct text msvc_read_typename(struct msvc_parser *);

/* The name of a symbol with its scopes. A conversion still lacks its type. */
struct msvc_name msvc_read_symbol_name(struct msvc_parser *);

/* arguments.c */

/* The arguments of a template, without brackets. */
struct text msvc_read_arguments(struct msvc_parser *);

/* qualifiers.c */

/* The codes A to D, and P to S for pointers, count through the first two. */
constexpr int MSVC_CONST = 1;
constexpr int MSVC_VOLATILE = 2;
constexpr int MSVC_RESTRICT = 4;
constexpr int MSVC_UNALIGNED = 8;

/* These give the first two, and the last two. */
int msvc_read_qualifiers(struct msvc_parser *);
int msvc_take_pointer_qualifiers(struct msvc_parser *);

/* Each has a space before it. __unaligned is left out, as its place varies. */
struct text msvc_qualifier_words(int qualifiers);

/* types.c */

/* A type stands on both sides of what it declares, as in "int (*" name ")[4]". */
struct msvc_type {
	struct text left;
	struct text right;
	bool is_array;
};

struct msvc_type msvc_read_type(struct msvc_parser *);
/* A type after its "const" and "volatile" code. */
struct msvc_type msvc_read_qualified_type(struct msvc_parser *);
/* A qualified type if a "?" comes first, and otherwise a plain type. */
struct msvc_type msvc_read_result_type(struct msvc_parser *);
/* A type before its "const" and "volatile" code. */
struct msvc_type msvc_read_variable_type(struct msvc_parser *);

struct text msvc_print_type(struct msvc_parser *, struct msvc_type);

/* functions.c */

struct msvc_function {
	struct msvc_type result; /* empty for constructors and destructors */
	struct text convention;
	struct text parameters; /* without brackets */
	struct text qualifiers; /* all that follows the brackets */
};

struct text msvc_read_convention(struct msvc_parser *);
struct msvc_function msvc_read_function(struct msvc_parser *, bool has_this);
struct msvc_type msvc_function_type(struct msvc_parser *, const struct msvc_function *);

/* symbols.c */

/* Both read a whole symbol: "ns::f", or "int __cdecl ns::f(char)". */
struct text msvc_read_qualified_name(struct msvc_parser *);
struct text msvc_read_signature(struct msvc_parser *);
