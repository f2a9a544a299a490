/* A table for people: aligned numbers, a percentage, a bar, and then the key. */
#pragma once

#include "base/buffer.h"

/* The texts are cells joined by tabs, and hold no other control characters. */
struct barchart_row {
	struct text numbers;
	struct text key;
	double amount; /* that the percentage and the bar show */
	bool is_header;
};

constexpr int BARCHART_COLUMNS = 64;

/* Set whole and is_signed, measure every row, and then draw them. */
struct barchart {
	double whole;   /* 100% */
	bool is_signed; /* the amounts are changes */

	double largest;
	size_t number_widths[BARCHART_COLUMNS];
	size_t key_widths[BARCHART_COLUMNS];
};

void barchart_measure(struct barchart *, struct barchart_row);
void barchart_draw(const struct barchart *, struct barchart_row, struct buffer *);
