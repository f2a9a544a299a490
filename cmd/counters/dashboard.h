/* The live view: meters in a full-screen table that scrolls and can be filtered. */
#pragma once

#include "base/report.h"
#include "meter.h"

/*
 * Takes the terminal, or returns NULL after reporting why not. It shows the report's newest
 * message, and at first either all meters or those that have moved.
 */
struct dashboard *dashboard_open(bool is_moving_only, struct report *);

/* Gives the terminal back. Unless the user has quit, the last picture is left on it. */
void dashboard_close(struct dashboard *);

/* Start a sample. Meters that are not set again go, unless their last measurement was final. */
void dashboard_begin(struct dashboard *);

/* Any two numbers name a meter. */
void dashboard_set(struct dashboard *, uint64_t group, uint64_t item, const struct measurement *);

/* For so many microseconds, or with NUMBER_NONE for good. Returns false if the user quits. */
[[nodiscard]] bool dashboard_show(struct dashboard *, uint64_t duration);
