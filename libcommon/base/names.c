#include "base/names.h"

void
names_init(struct names *names)
{
	*names = (struct names){};
	table_init(&names->copies, sizeof(struct text));
}

void
names_free(struct names *names)
{
	table_free(&names->copies);
	arena_free(&names->arena);
}

struct text
names_intern(struct names *names, struct text name)
{
	struct text *const copy = table_get(&names->copies, name);

	if (copy->bytes == nullptr)
		*copy = arena_copy(&names->arena, name);
	return *copy;
}
