#include "base/frame_end.h"

#include <ctype.h>

#include "base/number.h"

/* A name may have been cut inside a bracket, so the search for its end has a limit. */
constexpr size_t SEARCH_LIMIT = 4096;
constexpr size_t NESTING_LIMIT = 64;

/* The closing brackets that are due. */
struct brackets {
	char due[NESTING_LIMIT];
	size_t depth;
};

/* Those of "operator<<", "->" and "a < b" are no brackets. */
static bool
is_operator(struct text text, size_t at)
{
	struct text before = { text.bytes, at };

	if (text.bytes[at] == '>' && (text_ends(before, "-") || text_ends(before, "=")))
		return true;
	if (text.bytes[at] == '<' && at + 1 < text.length &&
		strchr(" =;", text.bytes[at + 1]) != nullptr)
		return true;
	before.length -= at > 0 && text.bytes[at - 1] == text.bytes[at];
	return text_ends(before, "operator");
}

/* A closing bracket also ends those that were left open inside, as in "([Ljava/lang/String;)". */
static void
follow(struct brackets *brackets, struct text text, size_t at)
{
	static const char pairs[] = "<>()[]{}";
	const char *const found = memchr(pairs, text.bytes[at], sizeof(pairs) - 1);

	if (found == nullptr || (found < pairs + 2 && is_operator(text, at)))
		return;
	if ((found - pairs) % 2 == 0) {
		if (brackets->depth < NESTING_LIMIT)
			brackets->due[brackets->depth++] = found[1];
		return;
	}

	const char *const due = memrchr(brackets->due, *found, brackets->depth);

	if (due != nullptr)
		brackets->depth = (size_t)(due - brackets->due);
}

/* As "Lshop/Cart" does, or "LCart" in no package. */
static bool
ends_in_java_class(struct text text)
{
	size_t start = text.length;

	while (start > 0 && strchr("[) ;:", text.bytes[start - 1]) == nullptr)
		start--;
	text = text_after(text, start);
	return text.length > 2 && text.bytes[0] == 'L' &&
		(text_has(text, '/') ||
			(isupper((unsigned char)text.bytes[1]) &&
				islower((unsigned char)text.bytes[2])));
}

/* Whether what follows a semicolon can start no frame of its own. */
static bool
continues_java_class(struct text rest)
{
	return text_starts(rest, "::") || text_starts(rest, ".") || text_starts(rest, "->") ||
		text_starts(rest, "_[") || text_starts(rest, ";") || text_starts(rest, " ");
}

bool
frame_may_go_on(struct text text)
{
	struct brackets brackets = {};

	for (size_t at = 0; at < text.length; at++)
		follow(&brackets, text, at);
	return brackets.depth > 0 || ends_in_java_class(text);
}

size_t
frame_length(struct text stack, size_t *seen)
{
	constexpr size_t LOOK_AHEAD = 2;
	struct brackets brackets = {};
	size_t enclosed = SIZE_MAX; /* the first semicolon in a bracket that is still open */
	size_t at = 0;

	for (; at < stack.length && (enclosed == SIZE_MAX || at - enclosed < SEARCH_LIMIT); at++) {
		follow(&brackets, stack, at);
		if (brackets.depth == 0)
			enclosed = SIZE_MAX;
		if (stack.bytes[at] != ';' ||
			(continues_java_class(text_after(stack, at + 1)) &&
				ends_in_java_class((struct text){ stack.bytes, at })))
			continue;
		if (brackets.depth == 0)
			break;
		enclosed = (size_t)min_u64(enclosed, at);
	}
	*seen = at + LOOK_AHEAD;
	return (size_t)min_u64(enclosed, at);
}
