/* What the maps of armlink, IAR and TI share: symbols are listed apart from the input sections. */
#pragma once

#include "sym/formats/scan.h"

/* Whether one of a file's first lines holds both texts. */
bool banner_has(struct text content, const char *first, const char *second);

/* Take the last word, and the blanks around it, from the end of *rest. */
struct text take_last_word(struct text *rest);

/* The id of "ARCHIVE(OBJECT)" or "OBJECT", for an entry. */
uint32_t placed_object(struct sym_table *, const struct sym_input *);

/* Add a symbol. If its size is 0, it ends at the next one or with its input section. */
struct sym_entry *placed_add(struct sym_table *, uint64_t start, uint64_t size, struct text name);

/* Give the symbols their objects and ends. Labels that are in no input section name nothing. */
void placed_finish(struct sym_table *);

/* Among the first entries, let those without a size cover only their own address. */
void placed_shorten_labels(struct sym_table *, size_t count);
