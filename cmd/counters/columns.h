/* The columns of counters. Their record is a struct reading, or for -l a struct found_source. */
#pragma once

#include "counters/discover.h"
#include "counters/readings.h"
#include "tsv/write/layout.h"

extern const struct column_def counter_columns[], thread_columns[], bucket_columns[],
	source_columns[];
