/* A profile in the formats that other viewers open. */
#pragma once

#include "profile/profile.h"
#include "tsv/write/sink.h"

/* Folded stacks with a space before the weight and no escapes, so a name's ";" becomes ":". */
void export_folded(const struct profile *, struct sink *);

/* A Profile message of pprof's profile.proto, in gzip. Its whole must be below 2^63. */
void export_pprof(const struct profile *, struct sink *);
