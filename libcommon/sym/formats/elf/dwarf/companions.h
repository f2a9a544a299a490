/* The other files that hold parts of a file's DWARF: that of dwz, and those of -gsplit-dwarf. */
#pragma once

#include "sym/formats/elf/dwarf/unit.h"

/* All zeros is none. */
struct dwarf_companions {
	struct companion *newest;
	struct companion *package; /* the .dwp */
	bool has_sought_package;
};

void dwarf_companions_close(struct dwarf_companions *);

/* If the file names a shared one, set file->shared or warn. */
void dwarf_open_shared(struct dwarf_companions *, struct dwarf_file *);

/* The split unit of a skeleton with this first entry, or NULL. It lasts as long as they do. */
struct dwarf_unit *dwarf_open_split(struct dwarf_companions *, const struct dwarf_unit *skeleton,
	const struct dwarf_entry *root);
