#include "sym/zip_member.h"

#include "base/bytes.h"
#include "base/number.h"

/* The end record, an entry of the central directory, and a member's local header. */
constexpr size_t END_SIZE = 22;
constexpr size_t END_DIRECTORY_AT = 16;
constexpr size_t ENTRY_SIZE = 46;
constexpr size_t ENTRY_METHOD_AT = 10;
constexpr size_t ENTRY_LENGTH_AT = 20;
constexpr size_t ENTRY_NAME_LENGTH_AT = 28; /* then those of the extra field and the comment */
constexpr size_t ENTRY_HEADER_AT = 42;
constexpr size_t HEADER_SIZE = 30;
constexpr size_t HEADER_NAME_LENGTH_AT = 26; /* then that of the extra field */

static size_t
load_le16(const char *bytes)
{
	return (uint8_t)bytes[0] | (size_t)(uint8_t)bytes[1] << 8;
}

static struct text
from(struct text text, uint64_t offset)
{
	return text_after(text, (size_t)min_u64(offset, text.length));
}

/* The end record is last, but for a comment of up to 64 KiB. */
static struct text
find_directory(struct text zip)
{
	for (size_t back = END_SIZE; back <= min_u64(zip.length, END_SIZE + UINT16_MAX); back++)
		if (text_starts(text_after(zip, zip.length - back), "PK\5\6"))
			return from(
				zip, load_le32(zip.bytes + zip.length - back + END_DIRECTORY_AT));
	return text_of("");
}

/* Empty unless the member is stored. */
static struct text
member_of(struct text zip, const char *entry)
{
	const struct text header = from(zip, load_le32(entry + ENTRY_HEADER_AT));

	if (header.length < HEADER_SIZE || load_le16(entry + ENTRY_METHOD_AT) != 0)
		return from(zip, zip.length);

	struct text member = from(header,
		HEADER_SIZE + load_le16(header.bytes + HEADER_NAME_LENGTH_AT) +
			load_le16(header.bytes + HEADER_NAME_LENGTH_AT + 2));

	member.length = (size_t)min_u64(member.length, load_le32(entry + ENTRY_LENGTH_AT));
	return member;
}

struct range
zip_find_member(struct text zip, struct text name, uint64_t offset)
{
	struct range range = {};
	size_t found = 0;

	for (struct text entry = find_directory(zip);
		entry.length >= ENTRY_SIZE && text_starts(entry, "PK\1\2");) {
		const char *const lengths = entry.bytes + ENTRY_NAME_LENGTH_AT;
		const struct text path = { entry.bytes + ENTRY_SIZE,
			(size_t)min_u64(load_le16(lengths), entry.length - ENTRY_SIZE) };
		const struct text member = member_of(zip, entry.bytes);
		const size_t start = (size_t)(member.bytes - zip.bytes);

		if (member.length > 0 &&
			(offset > 0 ? offset - start < member.length :
				      text_equal(path_base(path), path_base(name)))) {
			range = (struct range){ start, start + member.length };
			found++;
		}
		entry = from(entry,
			ENTRY_SIZE + load_le16(lengths) + load_le16(lengths + 2) +
				load_le16(lengths + 4));
	}
	return found == 1 ? range : (struct range){};
}

void
sym_module_enter_zip(struct sym_module *module, struct text name, uint64_t offset)
{
	const struct text zip = mapped_file_text(&module->file);

	if (!text_starts(zip, "PK\3\4"))
		return;
	module->member = zip_find_member(zip, name, offset);
	if (module->member.to == 0)
		sym_module_reject(
			module, "holds no uncompressed library there, or several of that name");
}
