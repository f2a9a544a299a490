/* HotSpot's hsperfdata: a header, then entries that each give their own length. */
#include "counters/formats/family.h"

constexpr size_t ORDER_AT = 4;
constexpr size_t MAJOR_AT = 5;
constexpr size_t READY_AT = 7;
constexpr size_t USED_AT = 8;
constexpr size_t OVERFLOW_AT = 12;
constexpr size_t FIRST_ENTRY_AT = 24;
constexpr size_t ENTRIES_AT = 28;
constexpr size_t HEADER_SIZE = 32;

constexpr size_t NAME_OFFSET_AT = 4;
constexpr size_t VECTOR_LENGTH_AT = 8;
constexpr size_t TYPE_AT = 12;
constexpr size_t UNITS_AT = 14;
constexpr size_t VARIABILITY_AT = 15;
constexpr size_t DATA_OFFSET_AT = 16;
constexpr size_t ENTRY_HEADER_SIZE = 20;

enum { ORDER_BIG, ORDER_LITTLE };
constexpr int MAJOR = 2;
constexpr int MONOTONIC = 2;

/* The header of an entry, of which nothing has been checked. */
struct entry {
	const char *start;
	uint32_t length, name_at, data_at, vector_length;
};

static uint32_t
load32(const char *header, const char *from)
{
	return header[ORDER_AT] == ORDER_BIG ? __builtin_bswap32(load_le32(from)) : load_le32(from);
}

static int64_t
load64(const char *header, const char *from)
{
	return (int64_t)(header[ORDER_AT] == ORDER_BIG ? load_be64(from) : load_le64(from));
}

/* An entry that is being added may be counted before its bytes are. */
static uint64_t
extent(const char *header)
{
	return (uint64_t)load32(header, header + USED_AT) + ENTRY_HEADER_SIZE;
}

static bool
is_number(const struct entry *entry)
{
	return entry->start[TYPE_AT] == 'J' && entry->vector_length == 0;
}

static bool
is_string(const struct entry *entry)
{
	return entry->start[TYPE_AT] == 'B' && entry->vector_length > 0;
}

static bool
is_sound(const struct entry *entry)
{
	const uint64_t data_size = is_number(entry) ? sizeof(int64_t) : entry->vector_length;

	return entry->name_at >= ENTRY_HEADER_SIZE && entry->name_at < entry->data_at &&
		entry->data_at + data_size <= entry->length;
}

static void
add_entry(struct snapshot *snapshot, const char *header, const struct entry *entry)
{
	static const enum counter_unit units[] = { UNIT_UNKNOWN, UNIT_NONE, UNIT_BYTES, UNIT_TICKS,
		UNIT_EVENTS, UNIT_UNKNOWN /* strings, which a number is not */, UNIT_HERTZ };
	static const char *const kinds[] = { nullptr, "constant", "monotonic", "variable" };
	const uint8_t unit = (uint8_t)entry->start[UNITS_AT];
	const uint8_t kind = (uint8_t)entry->start[VARIABILITY_AT];
	const char *const data = entry->start + entry->data_at;
	const struct text name = text_in_field(
		entry->start + entry->name_at, entry->data_at - entry->name_at);
	struct counter *const counter = snapshot_add(snapshot);

	*counter = (struct counter){
		.name = name,
		.kind = kind < countof(kinds) ? kinds[kind] : nullptr,
		.position = (uint32_t)(entry->start - header),
		.unit = unit < countof(units) ? units[unit] : UNIT_UNKNOWN,
		.is_gauge = kind != MONOTONIC,
	};
	if (is_string(entry)) {
		counter->stored = text_in_field(data, entry->vector_length);
		counter->unit = UNIT_STRING;
		return;
	}
	counter->value = load64(header, data);
	if (text_is(name, "sun.os.hrt.frequency"))
		snapshot->ticks_per_second = counter->value;
	else if (text_is(name, "sun.rt.createVmBeginTime"))
		snapshot->run = counter->value;
}

/* Returns the entry's length, or 0 if there is no way on. */
static uint32_t
read_entry(struct snapshot *snapshot, struct text file, size_t offset, bool is_last)
{
	const char *const start = file.bytes + offset;
	const struct entry entry = {
		.start = start,
		.length = load32(file.bytes, start),
		.name_at = load32(file.bytes, start + NAME_OFFSET_AT),
		.data_at = load32(file.bytes, start + DATA_OFFSET_AT),
		.vector_length = load32(file.bytes, start + VECTOR_LENGTH_AT),
	};

	/* The JVM counts an entry first, then stores its length, and its data offset last. */
	if (entry.length == 0 || entry.data_at == 0) {
		snapshot_note(snapshot, is_last ? SNAPSHOT_PENDING : SNAPSHOT_DAMAGED,
			"byte %zu: an entry is announced, but not yet written", offset);
		return 0;
	}
	if (entry.length > file.length - offset) {
		snapshot_note(
			snapshot, SNAPSHOT_DAMAGED, "byte %zu: file ends inside an entry", offset);
		return 0;
	}
	if (!is_sound(&entry)) {
		snapshot_note(snapshot, SNAPSHOT_DAMAGED, "byte %zu: damaged entry", offset);
		return 0;
	}
	if (is_number(&entry) || is_string(&entry))
		add_entry(snapshot, file.bytes, &entry);
	else
		snapshot_note(snapshot, SNAPSHOT_DAMAGED,
			"byte %zu: skipped an entry of an unknown type", offset);
	return entry.length;
}

static void
read_entries(struct snapshot *snapshot, struct text file)
{
	size_t offset = load32(file.bytes, file.bytes + FIRST_ENTRY_AT);

	for (uint32_t left = load32(file.bytes, file.bytes + ENTRIES_AT); left > 0; left--) {
		if (offset < HEADER_SIZE || offset > file.length - ENTRY_HEADER_SIZE) {
			snapshot_note(snapshot, SNAPSHOT_DAMAGED,
				"byte %zu: file lacks the last %u of its entries", offset, left);
			return;
		}

		const uint32_t length = read_entry(snapshot, file, offset, left == 1);

		if (length == 0)
			return;
		offset += length;
	}
}

static void
parse(struct snapshot *snapshot, struct text file)
{
	const uint8_t major = (uint8_t)file.bytes[MAJOR_AT];
	const uint32_t overflow = load32(file.bytes, file.bytes + OVERFLOW_AT);

	if (file.bytes[READY_AT] == 0 && (major == 0 || major == MAJOR))
		snapshot_note(snapshot, SNAPSHOT_STARTING,
			"the JVM is still starting; more counters are to come");
	else if (major != MAJOR)
		snapshot_note(snapshot, SNAPSHOT_REFUSED,
			"is hsperfdata of version %u; only version %d is read", major, MAJOR);
	if (major != MAJOR)
		return;
	if ((uint8_t)file.bytes[ORDER_AT] > ORDER_LITTLE) {
		snapshot_note(snapshot, SNAPSHOT_DAMAGED, "byte %zu: unknown byte order", ORDER_AT);
		return;
	}
	if (overflow != 0)
		snapshot_note(snapshot, SNAPSHOT_OVERFLOWED,
			"overflow: %u bytes of counters did not fit; raise -XX:PerfDataMemorySize",
			overflow);
	read_entries(snapshot, file);
}

const struct counter_family family_hsperf = {
	.name = "hsperfdata",
	.magic = "\xca\xfe\xc0\xc0",
	.header_size = HEADER_SIZE,
	.extent = extent,
	.parse = parse,
};
