#include "v8/isolate.h"

#include "v8/fields.h"
#include "v8/function_name.h"

/* In 2008 a size leaves out the header of the code object. */
constexpr int HEADER_OF_2008 = 32;
/*
 * V8 11 runs a copy of its builtins that ends here in its code range, and does not log it.
 */
constexpr int COPY_END = 0x20000000;
constexpr int COPY_ALIGNMENT = 0x40000;
constexpr int WASM_AFTER_BUILTIN = 2;

void
v8_isolate_init(struct v8_isolate *isolate)
{
	v8_libraries_init(&isolate->libraries);
	table_init(&isolate->scripts, 0);
	table_init(&isolate->functions, sizeof(const struct v8_location *));
	v8_functions_init(&isolate->shared);
	v8_scripts_clear(isolate->sources);
	isolate->dialect = (struct v8_dialect){};
	isolate->wasm_kind = NUMBER_UNKNOWN;
	isolate->builtins = (struct range){ UINT64_MAX, 0 };
	isolate->code_range = 0;
	isolate->changes++;
}

void
v8_isolate_free(struct v8_isolate *isolate)
{
	v8_codemap_clear(&isolate->code);
	v8_libraries_free(&isolate->libraries);
	table_free(&isolate->scripts);
	table_free(&isolate->functions);
	v8_functions_free(&isolate->shared);
}

static void
see_builtin(struct v8_isolate *isolate, const struct v8_creation *creation)
{
	struct text name = creation->name;

	if (text_starts(name, "\"") && name.length >= 2)
		name = (struct text){ name.bytes + 1, name.length - 2 };
	/*
	 * Wasm is told only by its kind, whose number varies, but not its distance from this one.
	 */
	if (creation->kind != NUMBER_NONE &&
		(text_is(name, "ArrayPrototypePush") || text_is(name, "ArrayPush")))
		isolate->wasm_kind = creation->kind + WASM_AFTER_BUILTIN;
	if (text_is(creation->type, "Builtin"))
		v8_sample_builtin(&isolate->libraries.builtins, name, creation->address);
	if (v8_libraries_see_builtin(&isolate->libraries, creation->address)) {
		isolate->builtins.from = min_u64(isolate->builtins.from, creation->address);
		isolate->builtins.to = max_u64(
			isolate->builtins.to, creation->address + creation->size);
	}
}

struct v8_code *
v8_isolate_add_code(struct v8_isolate *isolate, const struct v8_creation *creation)
{
	if (text_is(creation->type, "Builtin") || text_is(creation->type, "BytecodeHandler"))
		see_builtin(isolate, creation);
	if (creation->is_function)
		v8_note_script(&isolate->scripts, &isolate->dialect, creation);
	if (text_is(creation->type, "Callback"))
		v8_libraries_see_entry(&isolate->libraries, creation->address, V8_SURE_ENTRY);

	struct v8_code *const code = v8_codemap_add(&isolate->code, creation);

	if (creation->is_function && creation->kind == isolate->wasm_kind)
		code->creation->wasm_number = v8_wasm_number(isolate->wasm, creation);
	else if (isolate->wants_positions && creation->function != NUMBER_NONE)
		v8_functions_add(&isolate->shared, creation->function, creation->name);
	return code;
}

bool
v8_isolate_add_positions(struct v8_isolate *isolate, struct text fields)
{
	uint64_t address;
	uint64_t script;
	uint64_t start;
	uint64_t end;

	if (!v8_take_address(&fields, &address) || !v8_take_number_or_none(&fields, &script) ||
		!v8_take_number_or_none(&fields, &start) || !v8_take_number_or_none(&fields, &end))
		return false;

	struct v8_code *const code = v8_codemap_find(&isolate->code, address);
	struct v8_function *const function = code != nullptr && code->start == address ?
		v8_functions_find(&isolate->shared, code->creation->function) :
		nullptr;

	if (function == nullptr)
		return true;
	function->script = v8_scripts_with_id(isolate->sources, script);
	function->start = (uint32_t)start;
	return v8_positions_parse(&code->positions, fields, function, &isolate->shared,
		isolate->sources->wants_lines);
}

const struct v8_location *
v8_isolate_describe_in(const struct v8_isolate *isolate, const struct v8_creation *creation,
	struct v8_locations *locations)
{
	return v8_location_of_code(
		locations, &isolate->scripts, isolate->sources, &isolate->dialect, creation);
}

const struct v8_location *
v8_isolate_describe(struct v8_isolate *isolate, struct v8_code *code)
{
	if (code->location == nullptr)
		code->location = v8_isolate_describe_in(
			isolate, code->creation, isolate->libraries.locations);
	return code->location;
}

static const struct v8_location **
function_slot(struct v8_isolate *isolate, uint64_t object)
{
	struct table *const functions = &isolate->functions;

	return table_get(functions, table_number_key(&object));
}

void
v8_isolate_set_function(struct v8_isolate *isolate, uint64_t object, uint64_t code_address)
{
	struct v8_code *const code = v8_codemap_find(&isolate->code, code_address);

	*function_slot(isolate, object) = code != nullptr ? v8_isolate_describe(isolate, code) :
							    nullptr;
}

void
v8_isolate_move_function(struct v8_isolate *isolate, uint64_t from, uint64_t to)
{
	const struct v8_location *const location = *function_slot(isolate, from);

	*function_slot(isolate, from) = nullptr;
	*function_slot(isolate, to) = location;
}

/* A frame points one past the start of its function object, as every pointer to V8's heap does. */
static const struct v8_location *
find_function(const struct v8_isolate *isolate, uint64_t frame)
{
	const uint64_t object = frame & ~UINT64_C(1);
	const struct v8_location *const *const location = table_look_up(
		&isolate->functions, table_number_key(&object));

	return location != nullptr ? *location : nullptr;
}

static struct v8_code *
find_in_builtin_copy(struct v8_isolate *isolate, uint64_t address)
{
	const struct range builtins = isolate->builtins;
	const unsigned version = isolate->dialect.version;

	if (version < V8_VERSION(11, 0) || version >= V8_VERSION(12, 0) ||
		isolate->code_range == 0 || builtins.from >= builtins.to)
		return nullptr;

	const uint64_t size = builtins.to - builtins.from;
	const uint64_t room = (size + COPY_ALIGNMENT - 1) / COPY_ALIGNMENT * COPY_ALIGNMENT;
	const uint64_t offset = address - (isolate->code_range + COPY_END - room);

	return offset < size ? v8_codemap_find(&isolate->code, builtins.from + offset) : nullptr;
}

static struct v8_code *
find_in_header_gap(const struct v8_isolate *isolate, uint64_t address)
{
	struct v8_code *const code = v8_codemap_below(&isolate->code, address);

	return code != nullptr && address - code->start < code->size + HEADER_OF_2008 ? code :
											nullptr;
}

const struct v8_location *
v8_isolate_search(struct v8_isolate *isolate, uint64_t address, enum v8_address_role role)
{
	struct v8_code *const code = isolate->dialect.is_from_2008 ?
		find_in_header_gap(isolate, address) :
		find_in_builtin_copy(isolate, address);

	if (code != nullptr)
		return v8_isolate_describe(isolate, code);

	const struct v8_location *location = v8_libraries_find(
		&isolate->libraries, address, role == V8_AS_TICK);

	if (location == nullptr && role == V8_AS_FRAME && isolate->functions.count > 0)
		location = find_function(isolate, address);
	return location != nullptr ? location : &v8_unknown_location;
}
