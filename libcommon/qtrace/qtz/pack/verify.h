/* Hold the chunks that have been written against the directory, and store what they do not give. */
#pragma once

#include "io/mapped_file.h"
#include "qtrace/qtz/pack/packing.h"

/*
 * Amend the archive until it restores every stream. Returns false after reporting that it cannot.
 */
[[nodiscard]] bool qt_verify(const char *path, const struct mapped_file *written,
	struct qtz_writer *, qt_progress *, struct report *);
