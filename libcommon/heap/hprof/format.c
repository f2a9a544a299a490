#include "heap/hprof/format.h"

static const uint8_t *
take(struct hprof_members *members, size_t size)
{
	const uint8_t *const start = members->at;

	members->at = start != nullptr && size <= (size_t)(members->end - start) ? start + size :
										   nullptr;
	return members->at != nullptr ? start : nullptr;
}

bool
hprof_next_member(struct hprof_members *members)
{
	if (members->left == 0)
		return false;
	members->left--;
	members->name = take(members, members->list == HPROF_CONSTANTS ? 2 : members->id_size);

	const uint8_t *const type = take(members, 1);
	const unsigned size = type != nullptr ? hprof_type_size(*type, members->id_size) : 0;

	if (size == 0) {
		members->at = nullptr;
		return false;
	}
	members->type = *type;
	members->value = take(members, members->list == HPROF_FIELDS ? 0 : size);
	return members->at != nullptr;
}

struct hprof_members
hprof_members(const uint8_t *record, const uint8_t *end, unsigned id_size, enum hprof_list list)
{
	struct hprof_members members = { record, end, .id_size = id_size };

	(void)take(&members, 1 + id_size + 4 + HPROF_LINKS * id_size + 4);
	for (;; members.list++) {
		const uint8_t *const count = take(&members, 2);

		members.left = count != nullptr ? (unsigned)(count[0] << 8 | count[1]) : 0;
		if (members.list == list)
			return members;
		while (hprof_next_member(&members))
			continue;
	}
}

const uint8_t *
hprof_skip_other(const uint8_t *record, const uint8_t *end, unsigned id_size)
{
	size_t size = 1 + id_size;

	switch (*record) {
	case HPROF_CLASS:
		struct hprof_members fields = hprof_members(record, end, id_size, HPROF_FIELDS);

		while (hprof_next_member(&fields))
			continue;
		return fields.at;
	case HPROF_ROOT_UNKNOWN:
	case HPROF_ROOT_SYSTEM_CLASS:
	case HPROF_ROOT_MONITOR:
		break;
	case HPROF_ROOT_JNI_GLOBAL:
		size += id_size;
		break;
	case HPROF_ROOT_NATIVE_STACK:
	case HPROF_ROOT_THREAD_BLOCK:
		size += 4;
		break;
	case HPROF_ROOT_JNI_LOCAL:
	case HPROF_ROOT_JAVA_FRAME:
	case HPROF_ROOT_THREAD:
		size += 8;
		break;
	default:
		return nullptr;
	}
	return size <= (size_t)(end - record) ? record + size : nullptr;
}
