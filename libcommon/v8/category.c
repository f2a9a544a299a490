#include "v8/category.h"

#include <ctype.h>
#include <fnmatch.h>

constexpr size_t MATCHED_LIMIT = 255;

static const char *const names[V8_CATEGORY_COUNT] = {
	[V8_OPTIMIZED] = "optimized",
	[V8_BASELINE] = "baseline",
	[V8_INTERPRETED] = "interpreted",
	[V8_JS] = "js",
	[V8_IC] = "ic",
	[V8_BUILTIN] = "builtin",
	[V8_RUNTIME] = "runtime",
	[V8_COMPILER] = "compiler",
	[V8_GC] = "gc",
	[V8_REGEXP] = "regexp",
	[V8_WASM] = "wasm",
	[V8_NATIVE] = "native",
	[V8_IDLE] = "idle",
	[V8_LOGGING] = "logging",
	[V8_UNKNOWN] = "unknown",
};

static const enum v8_category by_state[V8_STATE_COUNT] = {
	[V8_STATE_GC] = V8_GC,
	[V8_STATE_PARSER] = V8_COMPILER,
	[V8_STATE_BYTECODE_COMPILER] = V8_COMPILER,
	[V8_STATE_COMPILER] = V8_COMPILER,
	[V8_STATE_PARALLEL_COMPILER] = V8_COMPILER,
	[V8_STATE_ATOMICS_WAIT] = V8_IDLE,
	[V8_STATE_IDLE] = V8_IDLE,
	[V8_STATE_IDLE_EXTERNAL] = V8_IDLE,
	[V8_STATE_LOGGING] = V8_LOGGING,
};

/* In each table the first pattern that matches wins, and the last matches all. */
struct rule {
	const char *pattern;
	enum v8_category category;
};

static const struct rule by_type[] = {
	{ "RegExp", V8_REGEXP },
	{ "BytecodeHandler", V8_INTERPRETED },
	{ "Callback", V8_NATIVE },
	{ "Builtin", V8_UNDECIDED },
	{ "*Stub*", V8_UNDECIDED },
	{ "*", V8_IC },
};

static const struct rule by_builtin_name[] = {
	{ "*IC", V8_IC },
	{ "*IC[_A-Z( ]*", V8_IC },
	{ "RegExp*", V8_REGEXP },
	{ "*[Ww]asm*", V8_WASM },
	{ "Interpreter*", V8_INTERPRETED },
	{ "Baseline*", V8_BASELINE },
	{ "CEntry*", V8_RUNTIME },
	{ "RuntimeStub*", V8_RUNTIME },
	{ "CompileLazy*", V8_COMPILER },
	{ "Deoptimiz*", V8_COMPILER },
	{ "*", V8_BUILTIN },
};

/* These match the word that follows a lead anywhere in a native name, with its :: if it has one. */
static const char runtime[] = "Runtime_";
static const char internal[] = "v8::internal::";
static const struct {
	const char *lead;
	struct rule rule;
} by_native_word[] = {
	{ runtime, { "*IC_*", V8_IC } },
	{ internal, { "*IC::", V8_IC } },
	{ internal, { "StubCache::", V8_IC } },
	{ runtime, { "RegExp*", V8_REGEXP } },
	{ internal, { "RegExp*", V8_REGEXP } },
	{ internal, { "Irregexp*", V8_REGEXP } },
	{ internal, { "regexp::", V8_REGEXP } },
	{ runtime, { "Wasm*", V8_WASM } },
	{ internal, { "wasm::", V8_WASM } },
	{ runtime, { "Compile*", V8_COMPILER } },
	{ runtime, { "NotifyDeopt*", V8_COMPILER } },
	{ runtime, { "BytecodeBudget*", V8_COMPILER } },
	{ internal, { "compiler::", V8_COMPILER } },
	{ internal, { "maglev::", V8_COMPILER } },
	{ internal, { "baseline::", V8_COMPILER } },
	{ internal, { "Deoptimizer::", V8_COMPILER } },
};

const char *
v8_category_name(enum v8_category category)
{
	return names[category];
}

enum v8_category
v8_category_of_state(enum v8_state state)
{
	return by_state[state];
}

static bool
matches(const struct rule *rule, struct text text)
{
	char string[MATCHED_LIMIT + 1];

	*(char *)mempcpy(string, text.bytes, (size_t)min_u64(text.length, MATCHED_LIMIT)) = '\0';
	return fnmatch(rule->pattern, string, 0) == 0;
}

static enum v8_category
first_match(const struct rule *rule, struct text text)
{
	while (!matches(rule, text))
		rule++;
	return rule->category;
}

enum v8_category
v8_category_of_stub(struct text type, struct text name)
{
	const enum v8_category category = first_match(by_type, type);

	return category != V8_UNDECIDED ? category : first_match(by_builtin_name, name);
}

static struct text
first_word(struct text text)
{
	size_t length = 0;

	while (length < text.length &&
		(isalnum((uint8_t)text.bytes[length]) || text.bytes[length] == '_'))
		length++;
	return (struct text){ text.bytes,
		length + (text_starts(text_after(text, length), "::") ? 2 : 0) };
}

/* Lower *best to the first rule for a lead that matches anywhere in a name. */
static void
match_words(struct text rest, const char *lead, size_t *best)
{
	for (const char *found; (found = text_find(rest, lead)) != nullptr;) {
		rest = text_after(rest, (size_t)(found - rest.bytes) + strlen(lead));

		const struct text word = first_word(rest);

		for (size_t i = 0; i < *best; i++)
			if (by_native_word[i].lead == lead &&
				matches(&by_native_word[i].rule, word))
				*best = i;
	}
}

static struct text
before(struct text text, const char *string)
{
	const char *const found = text_find(text, string);

	return (struct text){ text.bytes,
		found != nullptr ? (size_t)(found - text.bytes) : text.length };
}

struct v8_native_hints
v8_native_hints(struct text name)
{
	/* All runtime functions have the same parameters, which say nothing about them. */
	const struct text telling = before(name, "(int,");
	size_t best = countof(by_native_word);

	match_words(telling, runtime, &best);
	match_words(telling, internal, &best);
	return (struct v8_native_hints){
		.topic = best < countof(by_native_word) ? by_native_word[best].rule.category :
							  V8_UNDECIDED,
		.home = text_find(before(name, "("), "v8::") != nullptr ? V8_RUNTIME : V8_NATIVE,
		.is_entry = text_find(name, runtime) != nullptr ||
			text_find(name, "Builtin_") != nullptr,
	};
}

enum v8_category
v8_category_of_native(enum v8_state state, struct v8_native_hints function,
	struct v8_native_hints frame, bool is_in_v8)
{
	if (frame.topic != V8_UNDECIDED)
		return frame.topic;
	if (function.topic != V8_UNDECIDED)
		return function.topic;
	if (state == V8_STATE_EXTERNAL)
		return V8_NATIVE;
	if (frame.is_entry)
		return V8_RUNTIME;
	if (function.home != V8_UNDECIDED)
		return function.home;
	return is_in_v8 ? V8_RUNTIME : V8_NATIVE;
}
