/* A Windows .exe or .dll, which stands for the map beside it. */
#pragma once

#include "base/report.h"

bool windows_program_recognises(struct text content);

/* When it was linked, as its map also says. */
uint32_t windows_program_timestamp(struct text content);

/* The path of its map, for free(). Returns NULL after reporting that there is none. */
char *windows_program_map(const char *path, struct report *);
