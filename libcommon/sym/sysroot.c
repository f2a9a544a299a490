#include "sym/sysroot.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/input.h"
#include "base/memory.h"
#include "base/table.h"

struct sym_sysroot {
	struct text directory; /* without a final slash */
	unsigned machine;
	struct sym_options options;
	struct table binaries; /* pointers, by path */
	struct arena arena;
};

struct sym_sysroot *
sym_sysroot_open(const char *directory, unsigned machine, unsigned flags)
{
	struct sym_sysroot *const sysroot = allocate(1, sizeof(*sysroot));

	sysroot->directory = arena_copy(&sysroot->arena, text_of(directory));
	if (directory[sysroot->directory.length - 1] == '/')
		sysroot->directory.length--;
	sysroot->machine = machine;
	sysroot->options = (struct sym_options){ flags | SYM_QUIET_IF_STRIPPED,
		sysroot->directory.bytes };
	table_init(&sysroot->binaries, sizeof(struct sym_binary *));
	return sysroot;
}

static struct sym_binary **
binary_slot(const struct sym_sysroot *sysroot, uint32_t id)
{
	return table_value(&sysroot->binaries, id);
}

void
sym_sysroot_close(struct sym_sysroot *sysroot)
{
	if (sysroot == nullptr)
		return;
	for (uint32_t id = 0; (id = table_next(&sysroot->binaries, id)) != 0;) {
		sym_close((*binary_slot(sysroot, id))->table);
		report_free(&(*binary_slot(sysroot, id))->problem);
	}
	table_free(&sysroot->binaries);
	arena_free(&sysroot->arena);
	free(sysroot);
}

static void
load(struct sym_sysroot *sysroot, struct sym_binary *binary, struct text path)
{
	char *const joined = format_string("%.*s%s%.*s", TEXT_FORMAT(sysroot->directory),
		text_starts(path, "/") ? "" : "/", TEXT_FORMAT(path));
	char *const file = input_companion(joined);
	struct stat info;

	/* Programs map devices too, and opening one of those here could hang or do harm. */
	if (stat(file, &info) == 0 && !S_ISREG(info.st_mode))
		report_add(&binary->problem, STATUS_FAILED, "%s: not a regular file", file);
	else
		binary->table = sym_open(file, &sysroot->options, &binary->problem);
	if (binary->table != nullptr && sysroot->machine != 0 &&
		sym_facts(binary->table)->elf_machine != sysroot->machine) {
		report_free(&binary->problem);
		report_add(&binary->problem, STATUS_FAILED,
			"%s: not a binary for the recorded processor", file);
		sym_close(binary->table);
		binary->table = nullptr;
	}
	binary->path = arena_copy(&sysroot->arena, text_of(file)).bytes;
	free(file);
	free(joined);
}

struct sym_binary *
sym_sysroot_binary(struct sym_sysroot *sysroot, struct text path)
{
	struct sym_binary **const slot = binary_slot(
		sysroot, table_intern(&sysroot->binaries, path));

	if (*slot == nullptr) {
		*slot = arena_allocate(&sysroot->arena, sizeof(**slot));
		load(sysroot, *slot, path);
	}
	return *slot;
}

void
sym_warn_unnamed(struct report *report, const char *cause, uint64_t unnamed, struct sym_total total)
{
	if (unnamed > 0)
		report_add(report, STATUS_OK, "%s; no symbol for %" PRIu64 " of %" PRIu64 " %s%s",
			cause, unnamed, total.count, total.unit, plural(total.count));
}

static void
warn_of_stripped(const struct sym_sysroot *sysroot, struct sym_total total, struct report *report)
{
	const struct sym_binary *worst = nullptr;
	uint64_t unnamed = 0;
	size_t files = 0;

	for (uint32_t id = 0; (id = table_next(&sysroot->binaries, id)) != 0;) {
		const struct sym_binary *const binary = *binary_slot(sysroot, id);

		if (worst == nullptr || binary->stripped_rows > worst->stripped_rows)
			worst = binary;
		unnamed += binary->stripped_rows;
		files += binary->stripped_rows > 0;
	}
	if (files == 0)
		return;

	char *const cause = files == 1 ?
		format_string("%s: is stripped, and its debug file is missing", worst->path) :
		format_string("%s and %zu more: are stripped, and their debug files are missing",
			worst->path, files - 1);

	sym_warn_unnamed(report, cause, unnamed, total);
	free(cause);
}

void
sym_sysroot_warn(const struct sym_sysroot *sysroot, struct sym_total total, struct report *report)
{
	for (uint32_t id = 0; (id = table_next(&sysroot->binaries, id)) != 0;) {
		const struct sym_binary *const binary = *binary_slot(sysroot, id);
		char *const differs = format_string("%s: is not the code that ran", binary->path);

		sym_warn_unnamed(
			report, binary->problem.messages.bytes, binary->unnamed_rows, total);
		sym_warn_unnamed(report, differs, binary->differing_rows, total);
		if (binary->table != nullptr)
			report_copy(report, &binary->problem);
		free(differs);
	}
	warn_of_stripped(sysroot, total, report);
}
