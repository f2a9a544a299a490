/* A profile in Callgrind's format, version 1. */
#pragma once

#include "qtrace/cost/places.h"
#include "qtrace/cost/profile.h"
#include "tsv/write/sink.h"

/* The event is the name of what the costs count. */
void callgrind_print(struct sink *, const struct qt_profile *, const qt_place_list *,
	const char *event, const char *command);
