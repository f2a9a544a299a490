#include "tsv/read/split_simd.h"

#include "base/bytes.h"
#include "check.h"

constexpr int LONGEST = 500;
constexpr int TRIALS = 20000;

int
main(void)
{
	static char text[LONGEST + SLACK];
	static uint32_t field_ends[LONGEST + SEPARATORS_SPARE];
	static uint32_t row_ends[LONGEST + SEPARATORS_SPARE];

	for (int trial = 0; trial < TRIALS; trial++) {
		const size_t length = (size_t)random_below(LONGEST + 1);
		const uint64_t rarity = 1 + random_below(1 + random_below(100));
		size_t fields = 0;
		size_t rows = 0;

		for (size_t i = 0; i < sizeof(text); i++)
			text[i] = (char)(random_below(rarity) == 0 ? '\t' + random_below(2) :
								     random_below(256));

		const size_t found = choose_separator_finder()(text, length, field_ends, row_ends);

		for (size_t i = 0; i < length; i++) {
			if (text[i] == '\n')
				CHECK(row_ends[rows++] == fields);
			if (text[i] == '\n' || text[i] == '\t')
				CHECK(field_ends[fields++] == i);
		}
		CHECK(found == rows);
	}
	return 0;
}
