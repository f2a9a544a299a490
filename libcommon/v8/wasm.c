#include "v8/wasm.h"

void
v8_wasm_init(struct v8_wasm *wasm)
{
	*wasm = (struct v8_wasm){};
	table_init(&wasm->modules, sizeof(uint32_t));
	table_init(&wasm->functions, sizeof(uint32_t));
	table_init(&wasm->names, sizeof(uint32_t));
}

void
v8_wasm_free(struct v8_wasm *wasm)
{
	table_free(&wasm->modules);
	table_free(&wasm->functions);
	table_free(&wasm->names);
	buffer_free(&wasm->key);
}

bool
v8_wasm_index(struct text name, uint64_t *index)
{
	static const char prefix[] = "wasm-function[";

	if (!text_starts(name, prefix) || !text_ends(name, "]"))
		return false;
	name.length--;
	return parse_decimal(text_after(name, strlen(prefix)), index);
}

uint32_t
v8_wasm_number(struct v8_wasm *wasm, const struct v8_creation *creation)
{
	uint64_t index;
	uint32_t *number;

	if (creation->function != NUMBER_NONE && v8_wasm_index(creation->name, &index)) {
		const uint64_t module = creation->function - index;

		number = table_get(&wasm->modules, table_number_key(&module));
		if (*number == 0)
			*number = (uint32_t)wasm->modules.count;
		return *number;
	}
	wasm->key.length = 0;
	buffer_add(&wasm->key, table_number_key(&creation->function));
	buffer_add(&wasm->key, creation->name);
	number = table_get(&wasm->functions, buffer_text(&wasm->key));
	if (*number == 0)
		*number = ++*(uint32_t *)table_get(&wasm->names, creation->name);
	return *number;
}
