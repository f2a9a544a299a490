#include "v8/dialect.h"

constexpr size_t STATES_LIMIT = 12;
constexpr int NODE_8_FIRST_PATCH = 50;

static const char *const state_names[V8_STATE_COUNT] = {
	[V8_STATE_JS] = "JS",
	[V8_STATE_GC] = "GC",
	[V8_STATE_PARSER] = "PARSER",
	[V8_STATE_BYTECODE_COMPILER] = "BYTECODE_COMPILER",
	[V8_STATE_COMPILER] = "COMPILER",
	[V8_STATE_PARALLEL_COMPILER] = "PARALLEL_COMPILER",
	[V8_STATE_OTHER] = "OTHER",
	[V8_STATE_EXTERNAL] = "EXTERNAL",
	[V8_STATE_ATOMICS_WAIT] = "ATOMICS_WAIT",
	[V8_STATE_IDLE] = "IDLE",
	[V8_STATE_LOGGING] = "LOGGING",
	[V8_STATE_IDLE_EXTERNAL] = "IDLE_EXTERNAL",
};

/* Node 8 added its two states at the end, so it shares the oldest table. */
static const enum v8_state oldest_states[STATES_LIMIT] = { V8_STATE_JS, V8_STATE_GC,
	V8_STATE_COMPILER, V8_STATE_OTHER, V8_STATE_EXTERNAL, V8_STATE_IDLE, V8_STATE_PARSER,
	V8_STATE_BYTECODE_COMPILER };
static const enum v8_state layout_d_states[STATES_LIMIT] = { V8_STATE_JS, V8_STATE_GC,
	V8_STATE_COMPILER, V8_STATE_PARALLEL_COMPILER, V8_STATE_OTHER, V8_STATE_EXTERNAL };
static const enum v8_state states_of_6_2[STATES_LIMIT] = { V8_STATE_JS, V8_STATE_GC,
	V8_STATE_PARSER, V8_STATE_BYTECODE_COMPILER, V8_STATE_COMPILER, V8_STATE_OTHER,
	V8_STATE_EXTERNAL, V8_STATE_IDLE };
static const enum v8_state newest_states[STATES_LIMIT] = { V8_STATE_JS, V8_STATE_GC,
	V8_STATE_PARSER, V8_STATE_BYTECODE_COMPILER, V8_STATE_COMPILER, V8_STATE_OTHER,
	V8_STATE_EXTERNAL, V8_STATE_ATOMICS_WAIT, V8_STATE_IDLE, V8_STATE_LOGGING,
	V8_STATE_IDLE_EXTERNAL };

bool
v8_dialect_set_version(struct v8_dialect *dialect, struct text fields)
{
	enum { MAJOR, MINOR, BUILD, PATCH, NUMBERS };
	uint64_t numbers[NUMBERS];
	struct text field;

	for (size_t i = 0; i < NUMBERS; i++)
		if (!text_split(&fields, ',', &field) || !parse_decimal(field, &numbers[i]) ||
			(i == MAJOR && numbers[i] > 9999) || (i == MINOR && numbers[i] > 99))
			return false;
	dialect->version = V8_VERSION((unsigned)numbers[MAJOR], (unsigned)numbers[MINOR]);
	dialect->is_node = text_starts(fields, "-node");
	/* Node 9 has the same V8 with the usual states, and names itself in a further field. */
	dialect->has_node8_states = dialect->version == V8_VERSION(6, 2) &&
		numbers[PATCH] >= NODE_8_FIRST_PATCH && !text_has(fields, ',');
	return true;
}

void
v8_dialect_see_text(struct v8_dialect *dialect, struct text field)
{
	if (dialect->quoting == V8_QUOTING_UNKNOWN)
		dialect->quoting = text_starts(field, "\"") ? V8_QUOTED : V8_ESCAPED;
}

bool
v8_is_since(const struct v8_dialect *dialect, unsigned version)
{
	if (dialect->version != 0)
		return dialect->version >= version;
	return dialect->quoting != V8_QUOTED && version <= V8_VERSION(7, 0);
}

enum v8_state
v8_state_of(const struct v8_dialect *dialect, char tick_layout, uint64_t number)
{
	if (number >= STATES_LIMIT)
		return V8_STATE_UNKNOWN;
	if (tick_layout == 'D')
		return layout_d_states[number];
	if (tick_layout != 'E' || !v8_is_since(dialect, V8_VERSION(6, 2)) ||
		dialect->has_node8_states)
		return oldest_states[number];
	return v8_is_since(dialect, V8_VERSION(8, 2)) ? newest_states[number] :
							states_of_6_2[number];
}

const char *
v8_state_name(enum v8_state state)
{
	return state_names[state];
}

enum v8_state
v8_state_named(struct text name)
{
	for (enum v8_state state = V8_STATE_JS; state < V8_STATE_COUNT; state++)
		if (text_equal_in_any_case(name, text_of(state_names[state])))
			return state;
	return V8_STATE_UNKNOWN;
}
