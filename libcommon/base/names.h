/* Interned text: one lasting copy of each distinct name. */
#pragma once

#include "base/arena.h"
#include "base/table.h"

struct names {
	struct table copies;
	struct arena arena;
};

void names_init(struct names *);
void names_free(struct names *);

/* The copy has a NUL after it and lasts until names_free. Equal names share one pointer. */
struct text names_intern(struct names *, struct text);
