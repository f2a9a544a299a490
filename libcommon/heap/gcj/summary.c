#include "heap/gcj/summary.h"

#include <stdlib.h>

#include "base/memory.h"

#define DASHES "----------"

bool
gcj_summary_recognises(struct text content)
{
	content = text_skip_bom(content);
	return text_starts(content, DASHES " Begin address map") ||
		text_starts(content, DASHES " Begin block map");
}

void
gcj_summary_check_end(struct heap_space *space)
{
	struct text content = mapped_file_text(&space->file);

	while (text_ends(content, "\n") || text_ends(content, "\r") || text_ends(content, " "))
		content.length--;
	if (!space->file.is_cut && !text_ends(content, "End free map " DASHES) &&
		!text_ends(content, "End block map " DASHES))
		heap_space_damage(space, "byte %zu: the summary is cut", space->file.size);
}

/*
 * The object map is most of the file, so a mark after it is looked for from the end. Only marks
 * have dashes there.
 */
static const char *
find_mark(struct text content, const char *word, const char *name, bool is_late)
{
	AUTO_FREE char *const mark = format_string(DASHES " %s %s map " DASHES, word, name);
	const char *found = is_late ? nullptr : text_find(content, mark);

	for (size_t end = content.length;
		is_late && (found = memrchr(content.bytes, '-', end)) != nullptr;) {
		end = (size_t)(found - content.bytes);
		if (text_starts(text_after(content, end), mark))
			break;
	}
	return found;
}

bool
gcj_summary_section(const struct heap_space *space, const char *name, struct gcj_section *section)
{
	struct text rest = mapped_file_text(&space->file);
	const char *const begin = find_mark(rest, "Begin", name, strcmp(name, "block") == 0);
	struct text heading;

	if (begin == nullptr)
		return false;
	rest = text_after(rest, (size_t)(begin - rest.bytes));
	if (!text_split(&rest, '\n', &heading) || rest.bytes == nullptr)
		return false;

	const char *const end = find_mark(rest, "End", name, strcmp(name, "address") != 0);

	/* Where libgcj could not read its address map, it leaves a message with no newline. */
	if (end != nullptr)
		rest.length = (size_t)(end - rest.bytes);
	while (rest.length > 0 && !text_ends(rest, "\n"))
		rest.length--;
	*section = (struct gcj_section){ rest, end != nullptr };
	return true;
}

void
gcj_summary_reject(struct heap_space *space, const char *line, const char *section_name)
{
	heap_space_damage(space, "byte %zu: not a line of the %s map",
		(size_t)(line - space->file.bytes), section_name);
}
