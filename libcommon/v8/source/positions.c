#include "v8/source/positions.h"

#include "v8/fields.h"

void
v8_functions_init(struct v8_functions *functions)
{
	*functions = (struct v8_functions){};
	table_init(&functions->by_address, sizeof(struct v8_function *));
}

void
v8_functions_free(struct v8_functions *functions)
{
	table_free(&functions->by_address);
	arena_free(&functions->arena);
}

static struct v8_function **
slot_of(struct v8_functions *functions, uint64_t address)
{
	return table_get(&functions->by_address, table_number_key(&address));
}

struct v8_function *
v8_functions_find(const struct v8_functions *functions, uint64_t address)
{
	struct v8_function *const *const slot = table_look_up(
		&functions->by_address, table_number_key(&address));

	return slot != nullptr ? *slot : nullptr;
}

void
v8_functions_add(struct v8_functions *functions, uint64_t address, struct text name)
{
	struct v8_function **const slot = slot_of(functions, address);

	if (*slot != nullptr && text_equal((*slot)->name, name))
		return;
	*slot = arena_allocate(&functions->arena, sizeof(**slot));
	(*slot)->name = arena_copy(&functions->arena, name);
}

void
v8_functions_move(struct v8_functions *functions, uint64_t from, uint64_t to)
{
	struct v8_function *const function = v8_functions_find(functions, from);

	if (function != nullptr)
		*slot_of(functions, from) = nullptr;
	if (function != nullptr || v8_functions_find(functions, to) != nullptr)
		*slot_of(functions, to) = function;
}

/* A letter and a number. One that is left out or negative gives UINT32_MAX, for none. */
static ALWAYS_INLINE bool
take_tagged(struct text *rest, char letter, uint32_t *number)
{
	const char *const end = rest->bytes + rest->length;
	const char *at = rest->bytes;
	uint64_t value = 0;

	*number = UINT32_MAX;
	if (at == end || *at++ != letter)
		return false;

	const bool is_negative = at < end && *at == '-';
	const char *const first = at += is_negative;

	for (unsigned digit; at < end && (digit = (uint8_t)*at - (unsigned)'0') < 10; at++)
		value = value * 10 + digit;
	if (at > first && !is_negative)
		*number = (uint32_t)value;
	*rest = (struct text){ at, (size_t)(end - at) };
	return true;
}

static ALWAYS_INLINE bool
take_position(struct text *rest, struct v8_position *position)
{
	const bool has_offset = take_tagged(rest, 'O', &position->offset);

	(void)take_tagged(rest, 'I', &position->inlining);
	return has_offset;
}

static size_t
count_bytes(struct text text, char byte)
{
	size_t count = 0;

	for (size_t i = 0; i < text.length; i++)
		count += text.bytes[i] == byte;
	return count;
}

/* Each is F, an index among the addresses or none for the code's own function, and the call. */
static bool
parse_inlinings(struct v8_inlining inlinings[], struct text rest, struct text addresses,
	struct v8_function *own, const struct v8_functions *functions)
{
	AUTO_FREE struct v8_function **const listed = allocate(
		count_bytes(addresses, 'S') + 1, sizeof(*listed));
	size_t count = 0;
	struct text field;
	uint64_t address;
	uint32_t index;

	(void)text_split(&addresses, 'S', &field);
	while (text_split(&addresses, 'S', &field)) {
		if (!v8_parse_address(field, &address))
			return false;
		listed[count++] = v8_functions_find(functions, address);
	}
	for (size_t i = 0; take_tagged(&rest, 'F', &index); i++) {
		struct v8_inlining *const inlining = &inlinings[i];

		if (!take_position(&rest, &inlining->call) ||
			(index != UINT32_MAX && index >= count))
			return false;
		inlining->function = index != UINT32_MAX ? listed[index] : own;
		if (inlining->call.inlining == V8_NOT_INLINED)
			continue;
		if (inlining->call.inlining >= i)
			return false;
		inlining->depth = inlinings[inlining->call.inlining].depth + 1;
		if (inlining->depth >= V8_INLINING_LIMIT)
			return false;
	}
	return rest.length == 0;
}

bool
v8_positions_parse(struct v8_positions **result, struct text fields, struct v8_function *function,
	const struct v8_functions *functions, bool wants_offsets)
{
	struct text runs;
	struct text inlinings;

	if (!text_split(&fields, ',', &runs) || !text_split(&fields, ',', &inlinings) ||
		fields.bytes == nullptr)
		return false;
	if (inlinings.length == 0 && !wants_offsets)
		return true;

	const size_t inlining_count = count_bytes(inlinings, 'F');
	/* The shortest run is "CO". */
	AUTO_FREE struct v8_code_position *const parsed = reallocarray(
		nullptr, runs.length / 2 + 1, sizeof(*parsed));
	struct v8_code_position run;
	uint32_t last = V8_NOT_INLINED;
	size_t count = 0;

	if (parsed == nullptr)
		out_of_memory();
	while (take_tagged(&runs, 'C', &run.code_offset)) {
		if (!take_position(&runs, &run.position) ||
			(run.position.inlining != V8_NOT_INLINED &&
				run.position.inlining >= inlining_count))
			return false;
		parsed[count] = run;
		count += wants_offsets || run.position.inlining != last;
		last = run.position.inlining;
	}

	/* An even number of runs keeps the inlinings after them aligned. */
	const size_t room = count + count % 2;
	struct v8_positions *const positions = allocate(1,
		sizeof(*positions) + room * sizeof(run) +
			inlining_count * sizeof(*positions->inlinings));

	*positions = (struct v8_positions){ function, (void *)(positions->runs + room), count };
	memcpy(positions->runs, parsed, count * sizeof(run));
	if (runs.length > 0 ||
		!parse_inlinings(positions->inlinings, inlinings, fields, function, functions)) {
		free(positions);
		return false;
	}
	free(*result);
	*result = positions;
	return true;
}
