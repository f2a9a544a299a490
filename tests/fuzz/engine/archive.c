/* Mutate a .qtz file behind its compression and checksums: take it apart, and seal it again. */
#include "engine.h"
#include "qtrace/qtz/file.h"

constexpr int GROWTH = 32;
constexpr int TRIES = 20;

struct chunk {
	struct qtz_place place;
	uint32_t kinds;
	struct qtz_draft drafts[QTZ_KIND_COUNT];
};

static void
add_number(struct buffer *archive, uint64_t number, size_t size)
{
	store_le64(buffer_reserve(archive, sizeof(number)), number);
	archive->length += size;
}

static void
seal(struct buffer *archive, size_t offset)
{
	add_number(archive, qtz_checksum(text_after(buffer_text(archive), offset), offset),
		QTZ_CHECKSUM_SIZE);
}

static void
add_chunk(struct buffer *archive, struct chunk *chunk, ZSTD_CCtx *zstd)
{
	const size_t offset = archive->length;
	struct buffer frames = {};

	add_number(archive, chunk->kinds, sizeof(uint32_t));
	add_number(archive, chunk->place.horizon, sizeof(uint64_t));
	add_number(archive, chunk->place.latest, sizeof(uint64_t));
	for (enum qtz_kind kind = 0; kind < QTZ_KIND_COUNT; kind++) {
		const size_t start = frames.length;

		if (chunk->kinds >> kind & 1) {
			qtz_draft_pack(&chunk->drafts[kind], zstd, &frames);
			add_number(archive, frames.length - start, sizeof(uint32_t));
			add_number(archive,
				qtz_checksum(text_after(buffer_text(&frames), start), offset),
				QTZ_CHECKSUM_SIZE);
		}
		qtz_draft_free(&chunk->drafts[kind]);
	}
	seal(archive, offset);
	buffer_add(archive, buffer_text(&frames));
	buffer_free(&frames);
}

static void
read_chunk(const struct qtz_file *file, size_t index, struct chunk *chunk)
{
	struct qtz_section section = {};

	*chunk = (struct chunk){ .place = file->chunks.at[index] };
	for (enum qtz_kind kind = 0; kind < QTZ_KIND_COUNT; kind++) {
		chunk->drafts[kind].kind = kind;
		if (qtz_file_section(file, index, kind, &section) != QT_RECORD)
			continue;
		chunk->kinds |= 1U << kind;
		for (size_t i = 0; i < QTZ_COLUMNS_LIMIT; i++)
			buffer_add(&chunk->drafts[kind].columns[i],
				(struct text){ (const char *)section.columns[i].at,
					qtz_left(&section.columns[i]) });
	}
	qtz_section_free(&section);
}

/*
 * Mostly a column that has bytes, and mostly at its length, as its neighbours have as many records.
 */
static void
mutate_column(struct chunk *chunk)
{
	enum qtz_kind kind;
	struct buffer *column;
	int tries = TRIES;

	do {
		kind = fuzz_below(4) == 0 ? QTZ_PATH : (enum qtz_kind)fuzz_below(QTZ_INDEX);
		column = &chunk->drafts[kind].columns[fuzz_below(QTZ_PATH_COLUMNS + 4)];
	} while (column->length == 0 && --tries > 0);

	const size_t room = column->length + (column->length == 0 || fuzz_below(2) ? GROWTH : 0);

	(void)buffer_reserve(column, GROWTH);
	column->length = fuzz_mutate_bytes(column->bytes, column->length, room);
	chunk->kinds |= 1U << kind;
}

static void
mutate_chunk(struct chunk *chunk)
{
	switch (fuzz_below(32)) {
	case 0:
		chunk->kinds ^= 1U << fuzz_below(QTZ_INDEX);
		break;
	case 1:
		(void)fuzz_mutate_bytes(
			(char *)&chunk->place, sizeof(chunk->place), sizeof(chunk->place));
		break;
	default:
		mutate_column(chunk);
	}
}

static void
rewrite(const struct qtz_file *file, struct buffer *archive)
{
	ZSTD_CCtx *const zstd = ZSTD_createCCtx();
	const size_t chosen = fuzz_below(file->chunks.count);
	struct chunk index = { .kinds = 1U << QTZ_INDEX, .drafts[QTZ_INDEX].kind = QTZ_INDEX };
	struct chunk chunk;

	buffer_add(archive, (struct text){ file->mapped->bytes, QTZ_STREAMS_AT });
	add_number(archive,
		file->subject.streams ^
			(uint32_t)(fuzz_below(32) == 0) << fuzz_below(QT_STREAM_COUNT),
		sizeof(uint32_t));
	seal(archive, 0);
	for (size_t i = 0; i < file->chunks.count; i++) {
		read_chunk(file, i, &chunk);
		if (i == chosen)
			mutate_chunk(&chunk);
		qtz_draft_add(&index.drafts[QTZ_INDEX],
			&(struct qtz_record){ .numbers = { archive->length, chunk.place.horizon,
						      chunk.place.latest } });
		add_chunk(archive, &chunk, zstd);
	}

	const size_t index_offset = archive->length;

	add_chunk(archive, &index, zstd);
	add_number(archive, index_offset, sizeof(uint64_t));
	buffer_add(archive, text_of(QTZ_MAGIC));
	ZSTD_freeCCtx(zstd);
}

/* The reader gives back the pages of an image, so it needs a real one. */
size_t
fuzz_mutate_archive(char *input, size_t size, size_t room)
{
	struct report report = {};
	struct buffer archive = {};
	struct qtz_file file = {};
	struct mapped_file image;

	fuzz_write_files(
		&(struct fuzz_target){ .files = { "parent" } }, (struct text){ input, size });
	if (mapped_file_open(&image, "parent", &report) &&
		qtz_file_open(&file, "parent", &image, true, &report) && file.chunks.count > 0)
		rewrite(&file, &archive);
	if (archive.length > 0 && archive.length <= room)
		memcpy(input, archive.bytes, size = archive.length);
	else
		size = fuzz_mutate_bytes(input, size, room);
	buffer_free(&archive);
	qtz_file_close(&file);
	mapped_file_close(&image);
	report_free(&report);
	return size;
}
