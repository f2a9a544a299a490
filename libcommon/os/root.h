/* Paths under a directory that stands for "/", as the option -r gives one. */
#pragma once

#include "base/text.h"

/*
 * Where a path of the rooted system is on this one, for free(). Symbolic links and ".." are
 * followed inside the root, as after chroot. The file need not exist. A root that is NULL, "" or
 * "/" leaves the path as it is.
 */
[[gnu::returns_nonnull]] char *root_resolve(const char *root, struct text path);

/* The same, but with a suffix from a list that ends in NULL, if the file exists only with that. */
[[gnu::returns_nonnull]] char *root_find(
	const char *root, const char *path, const char *const suffixes[]);
