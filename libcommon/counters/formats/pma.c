/* Chromium's persistent memory: blocks in a circular list, some of which are histograms. */
#include "counters/formats/pma.h"

#include <stdlib.h>

#include "base/vec.h"

constexpr size_t VERSION_AT = 12;
constexpr size_t STATE_AT = 32;
constexpr size_t FLAGS_AT = 36;
constexpr size_t USED_AT = 40;
constexpr int LIST_HEAD = 48;
constexpr size_t COOKIE_AT = 4;
constexpr size_t BLOCK_TYPE_AT = 8;
constexpr size_t NEXT_AT = 12;
constexpr int STATE_STARTING = 0;
constexpr int STATE_EXITED = 3;
constexpr int FLAG_CORRUPT = 1;
constexpr int FLAG_FULL = 2;

constexpr uint32_t BLOCK_COOKIE = 0xc8799269;
constexpr uint32_t BLOCK_HISTOGRAM = 0xf1645913;
constexpr uint32_t BLOCK_RECORD = 0x8fe6a6a0;

/* The data of the histograms' blocks, in the list's order. */
struct histograms {
	VEC(struct text) blocks;
};

/* The list may come to lead past the used part while that is being copied. */
static uint64_t
extent(const char *header)
{
	return (uint64_t)load_le32(header + USED_AT) + (16 << 10);
}

struct text
pma_block(struct pma_segment *segment, uint32_t ref, uint32_t *type)
{
	const struct text file = segment->file;
	const bool has_header = ref <= file.length - PMA_BLOCK_HEADER_SIZE;
	const uint32_t size = has_header ? load_le32(file.bytes + ref) : 0;

	if (!has_header || size > file.length - ref) {
		snapshot_note(segment->snapshot, SNAPSHOT_DAMAGED,
			"byte %u: a block lies past the end of the data", ref);
	} else if (ref < PMA_HEADER_SIZE || ref % PMA_ALIGNMENT != 0 ||
		size < PMA_BLOCK_HEADER_SIZE ||
		load_le32(file.bytes + ref + COOKIE_AT) != BLOCK_COOKIE) {
		snapshot_note(segment->snapshot, SNAPSHOT_DAMAGED, "byte %u: damaged block", ref);
	} else {
		*type = load_le32(file.bytes + ref + BLOCK_TYPE_AT);
		return text_after((struct text){ file.bytes + ref, size }, PMA_BLOCK_HEADER_SIZE);
	}
	return (struct text){};
}

bool
pma_claim(struct pma_segment *segment, uint32_t ref, uint64_t size)
{
	if (size > segment->unclaimed) {
		snapshot_note(segment->snapshot, SNAPSHOT_DAMAGED, "byte %u: blocks overlap", ref);
		segment->unclaimed = 0;
		return false;
	}
	segment->unclaimed -= size;
	return true;
}

static void
keep_block(struct pma_segment *segment, struct histograms *histograms, uint32_t ref, uint32_t type,
	struct text data)
{
	if ((type == BLOCK_HISTOGRAM && data.length <= PMA_NAME_AT) ||
		(type == BLOCK_RECORD && data.length < PMA_RECORD_SIZE)) {
		snapshot_note(
			segment->snapshot, SNAPSHOT_DAMAGED, "byte %u: block is too small", ref);
		segment->is_list_broken = true;
	} else if (type == BLOCK_HISTOGRAM) {
		vec_push(&histograms->blocks, data);
	} else if (type == BLOCK_RECORD && segment->snapshot->wanted_parts == PARTS_BUCKETS) {
		vec_push(&segment->records,
			(struct pma_record){
				.owner = load_le64(data.bytes),
				.value = (int32_t)load_le32(data.bytes + 8),
				.count = (int32_t)load_le32(data.bytes + 12),
			});
	}
}

/* Mark a block in a bitmap. Returns false if it was marked already. */
static bool
visit(struct pma_segment *segment, uint8_t visited[], uint32_t ref)
{
	uint8_t *const byte = &visited[ref / PMA_ALIGNMENT / 8];
	const uint8_t bit = (uint8_t)(1U << ref / PMA_ALIGNMENT % 8);

	if (*byte & bit) {
		snapshot_note(segment->snapshot, SNAPSHOT_DAMAGED,
			"byte %u: the list of blocks loops", ref);
		return false;
	}
	*byte |= bit;
	return true;
}

static void
walk_list(struct pma_segment *segment, struct histograms *histograms)
{
	const char *const bytes = segment->file.bytes;
	uint8_t *const visited = allocate(segment->file.length / PMA_ALIGNMENT / 8 + 1, 1);

	for (uint32_t ref = load_le32(bytes + LIST_HEAD + NEXT_AT); ref != LIST_HEAD;
		ref = load_le32(bytes + ref + NEXT_AT)) {
		uint32_t type;
		const struct text data = pma_block(segment, ref, &type);

		if (data.bytes == nullptr || !visit(segment, visited, ref) ||
			!pma_claim(segment, ref, data.length)) {
			segment->is_list_broken = true;
			break;
		}
		keep_block(segment, histograms, ref, type, data);
	}
	free(visited);
}

static void
add_histogram(struct pma_segment *segment, struct text data, uint32_t index)
{
	static const char *const kinds[] = { "exponential", "linear", "boolean", "custom",
		"sparse" };
	struct snapshot *const snapshot = segment->snapshot;
	const char *const unlogged = data.bytes + PMA_UNLOGGED_AT;
	const char *const logged = data.bytes + PMA_LOGGED_AT;
	const uint32_t type = load_le32(data.bytes + PMA_TYPE_AT);

	*snapshot_add(snapshot) = (struct counter){
		.name = text_in_field(data.bytes + PMA_NAME_AT, data.length - PMA_NAME_AT),
		.kind = type < countof(kinds) ? kinds[type] : nullptr,
		.value = (int64_t)(load_le64(unlogged + PMA_SUM_AT) +
			load_le64(logged + PMA_SUM_AT)),
		.samples = (int64_t)(int32_t)load_le32(unlogged + PMA_SAMPLES_AT) +
			(int32_t)load_le32(logged + PMA_SAMPLES_AT),
		.position = index,
		.is_histogram = true,
	};
	if (snapshot->wanted_parts == PARTS_BUCKETS && !pma_add_buckets(segment, data.bytes))
		snapshot->count--;
}

static void
read_histograms(struct snapshot *snapshot, struct text file)
{
	/* A sparse record is claimed twice: in the list, and by its histogram. */
	struct pma_segment segment = {
		.snapshot = snapshot, .file = file, .unclaimed = 2 * (uint64_t)file.length
	};
	struct histograms histograms = {};

	walk_list(&segment, &histograms);
	pma_sort_records(&segment);
	for (uint32_t i = 0; i < histograms.blocks.count; i++)
		add_histogram(&segment, histograms.blocks.at[i], i);
	free(histograms.blocks.at);
	free(segment.records.at);
}

static void
parse(struct snapshot *snapshot, struct text file)
{
	const uint32_t version = load_le32(file.bytes + VERSION_AT);
	const uint32_t flags = load_le32(file.bytes + FLAGS_AT);

	if (version != 0 && version != 2 && version != 3) {
		snapshot_note(snapshot, SNAPSHOT_REFUSED,
			"is persistent memory of version %u; only 2 and 3 are read", version);
		return;
	}
	if (version == 0 || file.bytes[STATE_AT] == STATE_STARTING)
		snapshot_note(
			snapshot, SNAPSHOT_STARTING, "the writer has not filled in its header");
	if (flags & FLAG_CORRUPT)
		snapshot_note(
			snapshot, SNAPSHOT_DAMAGED, "Chromium has marked the segment corrupt");
	if (flags & FLAG_FULL)
		snapshot_note(snapshot, SNAPSHOT_OVERFLOWED,
			"the segment is full; later histograms are missing");
	snapshot->has_exited = file.bytes[STATE_AT] == STATE_EXITED;
	read_histograms(snapshot, file);
}

const struct counter_family family_pma = {
	.name = "pma",
	.magic = "\xdc\x05\x83\x40",
	.header_size = PMA_HEADER_SIZE,
	.parts = PARTS_BUCKETS,
	.extent = extent,
	.parse = parse,
};
