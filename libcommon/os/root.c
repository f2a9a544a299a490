#include "os/root.h"

#include <limits.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/memory.h"

/* As in Linux. */
constexpr int LINKS_LIMIT = 40;

/* The buffer as a C string, until it next grows. */
static const char *
terminated(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return buffer->bytes;
}

/* Append a path to one that starts with the root. Returns false if its links form a loop. */
static bool
walk(struct buffer *done, size_t root_length, struct text path, int *links_left)
{
	if (text_starts(path, "/"))
		done->length = root_length;

	for (struct text name; text_split(&path, '/', &name);) {
		const size_t parent_length = done->length;
		char target[PATH_MAX];

		if (text_is(name, "..") && done->length > root_length)
			done->length -= 1 + path_base(buffer_text(done)).length;
		if (name.length == 0 || text_is(name, ".") || text_is(name, ".."))
			continue;
		buffer_add_byte(done, '/');
		buffer_add(done, name);

		const ssize_t length = readlink(terminated(done), target, sizeof(target));

		if (length <= 0)
			continue;
		done->length = parent_length;
		if ((*links_left)-- == 0 ||
			!walk(done, root_length, (struct text){ target, (size_t)length },
				links_left))
			return false;
	}
	return true;
}

char *
root_resolve(const char *root, struct text path)
{
	AUTO_BUFFER struct buffer done = {};
	int links_left = LINKS_LIMIT;

	buffer_add(&done, text_of(root != nullptr ? root : ""));
	while (text_ends(buffer_text(&done), "/"))
		done.length--;
	if (done.length == 0)
		return format_string("%.*s", TEXT_FORMAT(path));

	const size_t root_length = done.length;

	/* The host must not follow what is left of a loop, so that becomes a name that is not
	 * there. */
	if (!walk(&done, root_length, path, &links_left))
		buffer_add(&done, text_of("/(a loop of links)"));
	return format_string("%s", terminated(&done));
}

char *
root_find(const char *root, const char *path, const char *const suffixes[])
{
	char *const plain = root_resolve(root, text_of(path));

	for (; *suffixes != nullptr && access(plain, F_OK) != 0; suffixes++) {
		AUTO_FREE char *const name = format_string("%s%s", path, *suffixes);
		char *const found = root_resolve(root, text_of(name));

		if (access(found, F_OK) == 0) {
			free(plain);
			return found;
		}
		free(found);
	}
	return plain;
}
