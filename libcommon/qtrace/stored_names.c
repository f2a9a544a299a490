#include "qtrace/stored_names.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/table.h"
#include "qtrace/recording.h"

struct file {
	struct qt_stored_file stored;
	uint64_t checksum;
	bool is_ambiguous; /* two files without build ids ran under its path */
	bool is_compared, is_same;
};

struct qt_stored_names {
	const struct qt_trace *trace;
	struct sym_options options;
	struct report ignored;
	bool is_read;
	struct table files; /* pointers to them, by path and build id */
	struct buffer key;
	struct file *latest;
};

struct qt_stored_names *
qt_stored_names_open(const struct qt_trace *trace, unsigned flags)
{
	struct qt_stored_names *const names = allocate(1, sizeof(*names));

	names->trace = trace;
	names->options.flags = flags & SYM_MANGLED;
	table_init(&names->files, sizeof(struct file *));
	return names;
}

void
qt_stored_names_close(struct qt_stored_names *names)
{
	for (uint32_t id = 0; (id = table_next(&names->files, id)) != 0;) {
		struct file *const file = *(struct file **)table_value(&names->files, id);

		sym_close(file->stored.module.table);
		free(file);
	}
	table_free(&names->files);
	buffer_free(&names->key);
	report_free(&names->ignored);
	free(names);
}

static struct text
key_of(struct qt_stored_names *names, struct text path, struct text build_id)
{
	names->key.length = 0;
	buffer_add(&names->key, path);
	buffer_add_byte(&names->key, '\0');
	buffer_add(&names->key, build_id);
	return buffer_text(&names->key);
}

static void
add_file(struct qt_stored_names *names, const struct qt_named_file *named)
{
	const struct text key = key_of(names, named->path, named->build_id);
	struct file **const file = (struct file **)table_get(&names->files, key);

	if (*file == nullptr) {
		struct sym_table *const table = sym_open_empty(
			key.bytes, &names->options, &names->ignored);

		*file = allocate(1, sizeof(**file));
		**file = (struct file){
			.stored.module = { .path = sym_facts(table)->module.bytes,
				.is_usable = true,
				.options = names->options,
				.table = table,
				.is_read = true },
			.stored.bias = named->bias,
			.checksum = named->checksum,
		};
	}
	(*file)->is_ambiguous |= (*file)->checksum != named->checksum;
	names->latest = *file;
}

static void
visit(void *argument, const struct qt_named_file *named, const struct qt_function *function)
{
	struct qt_stored_names *const names = argument;

	if (function == nullptr)
		add_file(names, named);
	else
		sym_add_function(
			names->latest->stored.module.table, function->range, function->name);
}

/* Without a build id, the checksum tells. */
static bool
is_same(struct file *file, const struct sym_table *table)
{
	const struct text bytes = sym_file_bytes(table, 0);

	if (!file->is_compared)
		file->is_same = XXH3_64bits(bytes.bytes, bytes.length) == file->checksum;
	file->is_compared = true;
	return file->is_same;
}

struct qt_stored_file *
qt_stored_names_replace(struct qt_stored_names *names, const struct sym_mapping *mapping,
	const struct sym_table *table)
{
	const bool has_build_id = mapping->build_id.length > 0;

	if (table != nullptr && has_build_id &&
		text_equal(mapping->build_id, sym_facts(table)->build_id))
		return nullptr;
	if (!names->is_read)
		qt_visit_names(names->trace, visit, names);
	names->is_read = true;

	struct file *const *const found = (struct file **)table_look_up(
		&names->files, key_of(names, mapping->name, mapping->build_id));

	if (found == nullptr || (*found)->is_ambiguous ||
		(table != nullptr && !has_build_id && is_same(*found, table)))
		return nullptr;
	if (!sym_is_sorted((*found)->stored.module.table))
		sym_sort((*found)->stored.module.table);
	return &(*found)->stored;
}
