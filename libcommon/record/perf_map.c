#include "record/perf_map.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"

constexpr size_t PIECE_SIZE = 1 << 16;
/* A file's times come from a clock that lags by a tick. */
constexpr uint64_t CLOCK_LAG_MICROSECONDS = 20000;

static void
record_line(struct rec_timeline *timeline, uint32_t tid, struct text line)
{
	struct qt_event event = qt_blank_event(QT_SYMBOL_ADD, 0);
	struct text start;
	struct text size;
	uint64_t length;

	if (!text_split(&line, ' ', &start) || !text_split(&line, ' ', &size) || line.length == 0 ||
		!parse_address(start, &event.start) || !parse_address(size, &length) ||
		length == 0 || ckd_add(&event.end, event.start, length) || event.end >= NUMBER_NONE)
		return;
	event.texts = &line;
	event.text_count = 1;
	rec_timeline_switch_to(timeline, tid);
	rec_timeline_event(timeline, event);
}

/* Returns the length of the whole lines. One that is longer than a piece is passed over. */
static size_t
record_lines(struct rec_timeline *timeline, uint32_t tid, struct text piece)
{
	struct text rest = piece;
	struct text line = {};

	while (text_split(&rest, '\n', &line) && rest.bytes != nullptr)
		record_line(timeline, tid, line);
	return line.length == PIECE_SIZE ? PIECE_SIZE : piece.length - line.length;
}

void
rec_perf_map_read(struct rec_timeline *timeline, uint32_t tid, uint32_t tgid,
	uint64_t started_microseconds, uint64_t *offset)
{
	char piece[PIECE_SIZE + SLACK];
	struct stat info;

	(void)snprintf(piece, sizeof(piece), "/tmp/perf-%u.map", tgid);

	const int fd = open(piece, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return;
	/* Anyone may write in /tmp, and an earlier process may have had the pid. */
	if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && info.st_uid == geteuid() &&
		microseconds_of(info.st_mtim) + CLOCK_LAG_MICROSECONDS >= started_microseconds) {
		for (size_t used = 1; used > 0; *offset += used) {
			const ssize_t got = pread(fd, piece, PIECE_SIZE, (off_t)*offset);

			used = got > 0 ?
				record_lines(timeline, tid, (struct text){ piece, (size_t)got }) :
				0;
		}
	}
	(void)close(fd);
}
