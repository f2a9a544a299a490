/* The rows that a timeline is made from: calls, samples or threads, as their header tells. */
#pragma once

#include "base/table.h"
#include "cli/tool.h"
#include "render/trace_json.h"

extern const struct tool_option option_timeline_name, option_timeline_value;

/*
 * Add the rows of a file. One that cannot be read, or has other columns, is a failure. The table
 * has a uint64_t for each V8 log seen so far: the number of its track.
 */
void timeline_read(struct timeline *, struct table *logs, struct tool *, const char *path);
