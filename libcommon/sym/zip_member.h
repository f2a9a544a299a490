/* Android maps libraries straight from an APK, a zip archive in which they are not compressed. */
#pragma once

#include "sym/resolver.h"

/*
 * Narrow an open module to the stored member that holds an offset of the archive, or for the
 * offset 0, that has a name. A file that is no archive stays as it is; one that
 * lacks the member is rejected.
 */
void sym_module_enter_zip(struct sym_module *, struct text name, uint64_t offset);
