/* QEMU's own executable, as it lies in memory. */
#pragma once

typedef void any_function(void);

/* Send QEMU's calls of a library function to another. Returns false if it makes none. */
bool imports_redirect(const char *name, any_function *to);

/* Whether its constant data has a string. */
bool imports_program_has(const char *string);
