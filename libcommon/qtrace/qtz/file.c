#include "qtrace/qtz/file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"

struct chunk {
	struct qtz_place place;
	uint32_t kinds;
	struct text frames[QTZ_KIND_COUNT];
	uint64_t checksums[QTZ_KIND_COUNT];
	uint64_t end;
};

static const char ends_early[] = "file ends inside a chunk";
static const char is_damaged[] = "a chunk does not match its checksum";

/* Whether the bytes at an offset end with their own checksum. */
static bool
is_sealed(const struct qtz_file *file, uint64_t offset, size_t size)
{
	const struct text bytes = { mapped_file_text(file->mapped).bytes + offset,
		size - QTZ_CHECKSUM_SIZE };

	return qtz_checksum(bytes, offset) == load_le64(bytes.bytes + bytes.length);
}

/* Returns what is wrong with the head of the chunk at an offset, or NULL. */
static const char *
read_head(const struct qtz_file *file, uint64_t offset, struct chunk *chunk)
{
	const size_t size = file->mapped->size;

	if (offset > size || size - offset < QTZ_ENTRIES_AT)
		return offset == size ? "file ends without its index" : ends_early;

	const char *const head = file->mapped->bytes + offset;
	const char *entry = head + QTZ_ENTRIES_AT;
	const uint32_t kinds = load_le32(head);
	const size_t head_size = QTZ_ENTRIES_AT +
		(size_t)__builtin_popcountg(kinds) * QTZ_ENTRY_SIZE + QTZ_CHECKSUM_SIZE;

	if (size - offset < head_size)
		return ends_early;
	if (!is_sealed(file, offset, head_size) || kinds >> QTZ_KIND_COUNT != 0)
		return is_damaged;
	*chunk = (struct chunk){
		.place = { offset, load_le64(head + QTZ_HORIZON_AT),
			load_le64(head + QTZ_LATEST_AT) },
		.kinds = kinds,
		.end = offset + head_size,
	};
	for (enum qtz_kind kind = 0; kind < QTZ_KIND_COUNT; kind++) {
		if (!(kinds >> kind & 1))
			continue;
		chunk->frames[kind] = (struct text){ file->mapped->bytes + chunk->end,
			load_le32(entry) };
		chunk->checksums[kind] = load_le64(entry + 4);
		entry += QTZ_ENTRY_SIZE;
		if ((chunk->end += chunk->frames[kind].length) > size)
			return ends_early;
	}
	return nullptr;
}

static bool
is_intact(const struct chunk *chunk, enum qtz_kind kind)
{
	return qtz_checksum(chunk->frames[kind], chunk->place.offset) == chunk->checksums[kind];
}

static enum qt_read
read_section(const struct chunk *chunk, enum qtz_kind kind, struct qtz_section *section)
{
	if (!(chunk->kinds >> kind & 1))
		return QT_END;
	if (!is_intact(chunk, kind) || !qtz_section_unpack(section, kind, chunk->frames[kind]))
		return QT_DAMAGE;
	return QT_RECORD;
}

enum qt_read
qtz_file_section(
	const struct qtz_file *file, size_t index, enum qtz_kind kind, struct qtz_section *section)
{
	struct chunk chunk;

	mapped_file_release(file->mapped, (size_t)file->chunks.at[index].offset);
	if (read_head(file, file->chunks.at[index].offset, &chunk) != nullptr)
		return QT_DAMAGE;
	return read_section(&chunk, kind, section);
}

static void
add_chunk(struct qtz_file *file, struct qtz_place place)
{
	vec_push(&file->chunks, place);
}

/* Returns false, with no chunks listed, if the file does not end with a good index. */
static bool
read_index(struct qtz_file *file)
{
	const struct text whole = mapped_file_text(file->mapped);
	const size_t trailer = whole.length - QTZ_TRAILER_SIZE;
	struct qtz_section section = {};
	struct qtz_record record;
	struct chunk chunk;
	bool is_good = text_ends(whole, QTZ_MAGIC) &&
		read_head(file, load_le64(whole.bytes + trailer), &chunk) == nullptr &&
		chunk.end == trailer && read_section(&chunk, QTZ_INDEX, &section) == QT_RECORD;

	while (is_good && qtz_section_next(&section, &record)) {
		add_chunk(file,
			(struct qtz_place){
				record.numbers[0], record.numbers[1], record.numbers[2] });
		is_good = record.numbers[0] < chunk.place.offset &&
			file->chunks.count < chunk.place.offset / QTZ_ENTRIES_AT;
	}
	is_good = is_good && qtz_section_is_used_up(&section);
	qtz_section_free(&section);
	if (!is_good)
		file->chunks.count = 0;
	return is_good;
}

uint64_t
qtz_file_horizon(const struct qtz_file *file)
{
	return file->chunks.count > 0 ? file->chunks.at[file->chunks.count - 1].horizon : 0;
}

/* Keep only so many chunks, because of a problem at an offset. */
static void
cut(struct qtz_file *file, size_t count, uint64_t offset, const char *problem,
	struct report *report)
{
	file->chunks.count = count;
	file->is_cut = true;
	report_add(report, STATUS_DAMAGED,
		"%s: byte %" PRIu64 ": %s; the trace is unknown from time %" PRIu64 " on",
		file->name, offset, problem, qtz_file_horizon(file));
}

/* Returns what is wrong with a chunk, or NULL. */
static const char *
check_chunk(const struct qtz_file *file, size_t index)
{
	struct chunk chunk;
	const char *const problem = read_head(file, file->chunks.at[index].offset, &chunk);

	for (enum qtz_kind kind = 0; problem == nullptr && kind < QTZ_KIND_COUNT; kind++)
		if (chunk.kinds >> kind & 1 && !is_intact(&chunk, kind))
			return is_damaged;
	mapped_file_release(file->mapped, (size_t)file->chunks.at[index].offset);
	return problem;
}

static void
list_chunks(struct qtz_file *file, bool is_finished, struct report *report)
{
	uint64_t offset = QTZ_HEADER_SIZE;
	const char *problem;
	struct chunk chunk;

	for (; (problem = read_head(file, offset, &chunk)) == nullptr; offset = chunk.end) {
		if (chunk.kinds >> QTZ_INDEX & 1)
			break;
		add_chunk(file, chunk.place);
		mapped_file_release(file->mapped, (size_t)offset);
	}
	if (problem == nullptr)
		report_add(report, STATUS_DAMAGED,
			"%s: byte %" PRIu64 ": the index is damaged or does not end the file",
			file->name, offset);
	else if (file->chunks.count > 0 && check_chunk(file, file->chunks.count - 1) != nullptr)
		/* It has lost or gained bytes, so that no head is found after it. */
		cut(file, file->chunks.count - 1, file->chunks.at[file->chunks.count - 1].offset,
			is_damaged, report);
	else if (is_finished || offset != file->mapped->size)
		cut(file, file->chunks.count, offset, problem, report);
}

bool
qtz_file_may_start(struct text start)
{
	return start.length > 0 &&
		memcmp(start.bytes, QTZ_MAGIC, (size_t)min_u64(start.length, QTZ_MAGIC_SIZE)) == 0;
}

/* The version comes first: a later one may have another header. */
static bool
read_header(struct qtz_file *file, struct report *report)
{
	const struct text whole = mapped_file_text(file->mapped);
	const uint32_t version = whole.length >= QTZ_MACHINE_AT ?
		load_le32(whole.bytes + QTZ_VERSION_AT) :
		0;

	if (version > QTZ_VERSION) {
		report_add(report, STATUS_FAILED,
			"%s: .qtz version %" PRIu32
			" needs a newer tracetab; this one reads version %d",
			file->name, version, QTZ_VERSION);
		return false;
	}
	if (whole.length < QTZ_HEADER_SIZE || !is_sealed(file, 0, QTZ_HEADER_SIZE)) {
		report_add(report, STATUS_DAMAGED, "%s: byte 0: %s", file->name,
			whole.length < QTZ_HEADER_SIZE ? "file ends inside its header" :
							 "the header does not match its checksum");
		return false;
	}
	file->subject = (struct qtz_subject){
		.machine = load_le32(whole.bytes + QTZ_MACHINE_AT),
		.system = load_le32(whole.bytes + QTZ_SYSTEM_AT),
		.streams = load_le32(whole.bytes + QTZ_STREAMS_AT),
	};
	if (qtz_target(&file->subject) != nullptr)
		return true;
	report_add(report, STATUS_FAILED,
		"%s: a recording of machine %" PRIu32 " and system %" PRIu32
		" needs a newer tracetab",
		file->name, file->subject.machine, file->subject.system);
	return false;
}

bool
qtz_file_open(struct qtz_file *file, const char *name, const struct mapped_file *mapped,
	bool is_finished, struct report *report)
{
	*file = (struct qtz_file){ .name = name, .mapped = mapped };
	if (!read_header(file, report))
		return false;
	if (!read_index(file))
		list_chunks(file, is_finished, report);
	return true;
}

void
qtz_file_close(struct qtz_file *file)
{
	free(file->chunks.at);
}

void
qtz_file_seek(struct qtz_file *file, struct range time, struct report *report)
{
	file->first = 0;
	while (file->first + 1 < file->chunks.count &&
		file->chunks.at[file->first].latest < time.from)
		file->first++;

	/* Readers go on to the first block after the range, which may begin the next chunk. */
	for (size_t i = file->first; i < file->chunks.count; i++) {
		const char *const problem = check_chunk(file, i);

		if (problem != nullptr)
			cut(file, i, file->chunks.at[i].offset, problem, report);
		else if (i > 0 && file->chunks.at[i - 1].horizon > time.to)
			break;
	}
}
