/*
 * The first line of a sample of perf script. Every field is optional:
 *
 *	COMM PID/TID [CPU] MISC DATE CLOCK TIME: PERIOD EVENT: TRACE ADDR IP SYMBOL (FILE)
 */
#pragma once

#include "stacks/samples.h"

/* Fill in what the line tells. Returns its end from IP on, or NULL bytes. */
struct text perf_parse_heading(struct text line, struct sample *);
