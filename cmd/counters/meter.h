/* One line of the live view: a name, a value with its unit, a rate and a sparkline. */
#pragma once

#include "base/buffer.h"

enum meter_scale { SCALE_PLAIN, SCALE_BYTES, SCALE_SECONDS };

/* What one sample shows. */
struct measurement {
	uint64_t time;     /* in microseconds */
	struct text group; /* goes before the name, unless it is empty */
	struct text name;

	struct text string; /* the value, unless its bytes are NULL */
	int64_t value;
	enum meter_scale scale;
	double per_second; /* how many make one, under SCALE_SECONDS */
	const char *unit;  /* under SCALE_PLAIN; a lasting string, or NULL */
	bool has_samples;  /* the value is a sum of so many, and the rate is theirs */
	int64_t samples;

	bool has_delta; /* without one, the history starts again */
	int64_t delta;  /* of the samples if it has some, else of the value */
	bool is_changed;
	bool is_gauge; /* the sparkline shows the value, rather than the rate */
	bool is_final;
};

constexpr int METER_POINTS = 60;

/* All zeros is a meter that has not been set. */
struct meter {
	struct buffer name;      /* safe for a terminal, and followed by a NUL */
	struct buffer string;    /* likewise safe */
	struct measurement last; /* whose texts are gone */
	int64_t first_value;
	double rate;
	float points[METER_POINTS]; /* a ring */
	size_t point_count;
	bool has_moved;
};

void meter_set(struct meter *, const struct measurement *);
void meter_free(struct meter *);

/* Where the parts of a line go, as columns from 0. */
struct meter_columns {
	size_t name_width;
	size_t value_at, rate_at, sparkline_at;
	size_t width;
};

struct meter_columns meter_lay_out(size_t longest_name, size_t width);

/* These add a line, without its end. */
void meter_draw_heading(const struct meter_columns *, struct buffer *);
void meter_draw(const struct meter *, const struct meter_columns *, struct buffer *);
