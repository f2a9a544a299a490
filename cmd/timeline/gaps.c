#include "gaps.h"

#include "base/number.h"

void
gaps_add(struct gaps *gaps, uint64_t gap)
{
	if (gap == 0)
		return;

	const unsigned bits = 64 - (unsigned)__builtin_clzg(gap);

	if (gaps->count++ == 0 || bits < gaps->least_bits)
		gaps->least_bits = bits;
	gaps->counts[bits]++;
	gaps->sums[bits] += (double)min_u64(gap, INT64_MAX);
}

uint64_t
gaps_quantile(const struct gaps *gaps, unsigned parts)
{
	uint64_t below = 0;

	for (unsigned bits = gaps->least_bits; gaps->count > 0; bits++)
		if ((below += gaps->counts[bits]) * parts >= gaps->count)
			return (uint64_t)(gaps->sums[bits] / (double)gaps->counts[bits]);
	return 0;
}
