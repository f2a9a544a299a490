/* The rows of calltree for people: aligned, with percentages and bars, and trees indented. */
#pragma once

#include "profile/listing.h"
#include "tsv/write/sink.h"

struct callchart {
	const struct listing *listing;
	bool has_header;
	bool is_upwards; /* a tree of callers, where "self" means nothing */
};

void callchart_print(const struct callchart *, struct sink *);
