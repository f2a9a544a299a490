/* Android maps libraries straight from an APK, a zip archive in which they are not compressed. */
#pragma once

#include "sym/resolver.h"

/*
 * Where in a zip archive the stored member is that holds an offset, or for the offset 0, that has a
 * name. The range is empty unless there is just one.
 */
struct range zip_find_member(struct text zip, struct text name, uint64_t offset);

/*
 * Narrow an open module to such a member. A file that is no archive stays as it is; one that
 * lacks the member is rejected.
 */
void sym_module_enter_zip(struct sym_module *, struct text name, uint64_t offset);
