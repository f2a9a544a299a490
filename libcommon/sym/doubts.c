#include "sym/doubts.h"

#include <inttypes.h>

void
sym_doubts_add(struct sym_doubts *doubts, struct range range, enum sym_doubt cause)
{
	if (range.from < range.to)
		range_list_add(&doubts->added,
			(struct ranked_range){ range.from, range.to, cause, cause });
}

void
sym_doubts_dispel(struct sym_doubts *doubts, enum sym_doubt cause)
{
	struct ranked_range *const ranges = doubts->added.ranges.at;
	size_t kept = 0;

	for (size_t i = 0; i < doubts->added.ranges.count; i++)
		if (ranges[i].value != cause)
			ranges[kept++] = ranges[i];
	doubts->added.ranges.count = kept;
}

void
sym_doubts_finish(struct sym_doubts *doubts)
{
	if (doubts->added.ranges.count > 0)
		range_map_build(&doubts->ranges, &doubts->added);
}

void
sym_doubts_count(struct sym_doubts *doubts, uint64_t address, uint64_t offset)
{
	const uint32_t cause = range_map_find(&doubts->ranges, address);

	doubts->answers++;
	/* A symbol's first byte is its own, whatever follows it. */
	if (cause != RANGE_MAP_NONE && (cause != SYM_HIDES_STATICS || offset > 0))
		doubts->doubtful[cause]++;
}

void
sym_doubts_close(struct sym_doubts *doubts, const char *path, struct report *report)
{
	static const char *const causes[] = {
		[SYM_HIDES_STATICS] = "it lists no static symbols there",
		[SYM_OVERLAID] = "overlays share the address",
		[SYM_REUSED] = "other code had the address before",
	};

	for (enum sym_doubt cause = 0; cause < SYM_DOUBTS; cause++) {
		const bool has_remedy = cause == SYM_HIDES_STATICS && doubts->remedy != nullptr;

		if (doubts->doubtful[cause] > 0)
			report_add(report, STATUS_OK,
				"%s: %" PRIu64 " of %" PRIu64 " answer%s in doubt: %s%s%s", path,
				doubts->doubtful[cause], doubts->answers, plural(doubts->answers),
				causes[cause], has_remedy ? "; " : "",
				has_remedy ? doubts->remedy : "");
	}
	free(doubts->added.ranges.at);
	range_map_free(&doubts->ranges);
}
