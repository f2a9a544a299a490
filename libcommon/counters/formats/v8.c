/* The files of d8 --map-counters: a header, then entries of one size in order of first use. */
#include "counters/formats/family.h"

constexpr size_t CAPACITY_AT = 4;
constexpr size_t NAME_SIZE_AT = 8;
constexpr size_t USED_AT = 12;
constexpr size_t HEADER_SIZE = 16;
constexpr size_t NAME_SIZE = 64;
constexpr size_t TOTAL_AT = 4;
constexpr size_t IS_HISTOGRAM_AT = 8;

struct entry_layout {
	size_t size;
	size_t name_at;
	bool has_histograms;
};

/* Until April 2009, and since. The header does not say which. */
static const struct entry_layout old_layout = { 68, 4, false };
static const struct entry_layout new_layout = { 76, 9, true };

static uint64_t
file_size(const char *header, const struct entry_layout *layout)
{
	return HEADER_SIZE + (uint64_t)load_le32(header + CAPACITY_AT) * layout->size;
}

/* One byte more shows whether the file is padded. */
static uint64_t
extent(const char *header)
{
	return file_size(header, &new_layout) + 1;
}

static bool
first_entry_fits(struct text file, const struct entry_layout *layout)
{
	const uint8_t *const entry = (const uint8_t *)file.bytes + HEADER_SIZE;

	return file.length > HEADER_SIZE + layout->name_at && entry[layout->name_at] >= ' ' &&
		(!layout->has_histograms || entry[IS_HISTOGRAM_AT] <= 1);
}

/* The size decides, unless the file is cut or padded: even to the size of an old one. */
static const struct entry_layout *
find_layout(struct text file)
{
	if (file.length == file_size(file.bytes, &new_layout) ||
		first_entry_fits(file, &new_layout))
		return &new_layout;
	if (file.length == file_size(file.bytes, &old_layout) ||
		first_entry_fits(file, &old_layout))
		return &old_layout;
	return &new_layout;
}

static void
add_entry(struct snapshot *snapshot, const struct entry_layout *layout, const char *entry,
	uint32_t index, bool is_last)
{
	const struct text name = text_in_field(entry + layout->name_at, NAME_SIZE);
	const uint8_t flag = layout->has_histograms ? (uint8_t)entry[IS_HISTOGRAM_AT] : 0;
	const char *const cell = flag != 0 ? entry + TOTAL_AT : entry;
	const size_t offset = HEADER_SIZE + index * layout->size;

	if (name.length == 0 && is_last)
		snapshot_note(snapshot, SNAPSHOT_PENDING,
			"byte %zu: the newest entry has no name yet", offset);
	else if (name.length == 0 || flag > 1)
		snapshot_note(snapshot, SNAPSHOT_DAMAGED, "byte %zu: damaged entry", offset);
	else
		*snapshot_add(snapshot) = (struct counter){
			.name = name,
			.stored = { cell, CELL_SIZE },
			.kind = flag != 0 ? "histogram" : "counter",
			.value = (int32_t)load_le32(cell),
			.samples = flag != 0 ? (int32_t)load_le32(entry) : 0,
			.position = index,
			.unit = flag != 0 ? UNIT_UNKNOWN : unit_of_prefix(name),
			.is_histogram = flag != 0,
			/* The writer counts only once it has named the entry. */
			.is_unfinished = is_last && load_le32(entry) == 0,
		};
}

static void
parse(struct snapshot *snapshot, struct text file)
{
	const uint32_t capacity = load_le32(file.bytes + CAPACITY_AT);
	const uint32_t used = load_le32(file.bytes + USED_AT);
	const struct entry_layout *const layout = find_layout(file);
	const size_t present = (file.length - HEADER_SIZE) / layout->size;

	if (load_le32(file.bytes + NAME_SIZE_AT) != NAME_SIZE) {
		snapshot_note(snapshot, SNAPSHOT_DAMAGED, "byte %zu: the size of names is not %zu",
			NAME_SIZE_AT, NAME_SIZE);
		return;
	}
	if (used > capacity)
		snapshot_note(snapshot, SNAPSHOT_DAMAGED,
			"byte %zu: more entries are in use than the table has", USED_AT);
	else if (used > present)
		snapshot_note(snapshot, SNAPSHOT_DAMAGED,
			"byte %zu: file ends after %zu of its %u entries", file.length, present,
			used);
	else if (used == capacity)
		snapshot_note(snapshot, SNAPSHOT_ODD,
			"all %u entries are in use; V8 drops any further counter", used);
	else if (file.length != file_size(file.bytes, layout))
		snapshot_note(snapshot, SNAPSHOT_ODD,
			"is cut or padded, but has all of its %u entries", used);

	const uint64_t readable = min_u64(used, min_u64(capacity, present));

	for (uint32_t i = 0; i < readable; i++)
		add_entry(snapshot, layout, file.bytes + HEADER_SIZE + i * layout->size, i,
			i + 1 == used);
}

const struct counter_family family_v8 = {
	.name = "v8",
	.magic = "\xce\xfa\xad\xde",
	.header_size = HEADER_SIZE,
	.samples_only_rise = true,
	.extent = extent,
	.parse = parse,
};
