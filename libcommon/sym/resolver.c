#include "sym/resolver.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/number.h"
#include "base/table.h"
#include "base/vec.h"
#include "io/input.h"
#include "os/root.h"

struct sym_resolver {
	struct sym_options options;
	struct report *report;
	VEC(struct sym_module *) modules;
	struct table by_path; /* pointers to those from sym_resolver_find */
};

struct sym_resolver *
sym_resolver_open(const struct sym_options *options, struct report *report)
{
	struct sym_resolver *const resolver = allocate(1, sizeof(*resolver));

	resolver->options = *options;
	resolver->report = report;
	table_init(&resolver->by_path, sizeof(struct sym_module *));
	return resolver;
}

void
sym_resolver_close(struct sym_resolver *resolver)
{
	for (size_t i = 0; i < resolver->modules.count; i++) {
		struct sym_module *const module = resolver->modules.at[i];

		while (module->subset_count > 0)
			sym_close(module->subsets[--module->subset_count]);
		sym_close(module->table);
		mapped_file_close(&module->file);
		report_free(&module->problem);
		free((char *)module->path);
		free(module->origin);
		free(module);
	}
	table_free(&resolver->by_path);
	free(resolver->modules.at);
	free(resolver);
}

struct sym_module *
sym_resolver_add(struct sym_resolver *resolver)
{
	struct sym_module *const module = allocate(1, sizeof(*module));

	module->options = resolver->options;
	vec_push(&resolver->modules, module);
	return module;
}

struct sym_module *
sym_resolver_read(struct sym_resolver *resolver, const char *path, unsigned flags)
{
	struct sym_module *const module = sym_resolver_add(resolver);

	module->path = format_string("%s", path);
	module->options.flags |= flags;
	module->table = sym_open(path, &module->options, resolver->report);
	module->is_read = true;
	module->is_usable = module->table != nullptr;
	return module->is_usable ? module : nullptr;
}

bool
sym_module_try(struct sym_module *module, const char *root, struct text path)
{
	const char *const start = root != nullptr ? "/" : "./";
	AUTO_FREE char *const whole = format_string(
		"%s%.*s", text_starts(path, "/") ? "" : start, TEXT_FORMAT(path));
	AUTO_FREE char *const found = root_find(root, whole, input_suffixes);
	struct stat info;
	const bool exists = stat(found, &info) == 0 && S_ISREG(info.st_mode);

	if (exists || module->path == nullptr) {
		free((char *)module->path);
		module->path = format_string("%s", found);
	}
	return exists;
}

bool
sym_module_open(struct sym_module *module)
{
	struct stat info;

	/* Programs map devices too, and opening one of those here could hang or do harm. */
	if (stat(module->path, &info) == 0 && !S_ISREG(info.st_mode))
		sym_module_reject(module, "not a regular file");
	else
		module->is_usable = mapped_file_open(&module->file, module->path, &module->problem);
	return module->is_usable;
}

struct sym_module *
sym_resolver_find(struct sym_resolver *resolver, struct text path)
{
	struct sym_module **const module = table_get(&resolver->by_path, path);
	const char *const root = resolver->options.root;

	if (*module == nullptr) {
		*module = sym_resolver_add(resolver);
		(void)sym_module_try(*module, root != nullptr ? root : "", path);
		sym_module_open(*module);
	}
	return *module;
}

void
sym_module_reject(struct sym_module *module, const char *reason)
{
	report_free(&module->problem);
	report_add(&module->problem, STATUS_OK, "%s: %s", module->path, reason);
	module->is_usable = false;
}

struct mapped_file
sym_module_bytes(const struct sym_module *module)
{
	struct mapped_file bytes = module->file;

	if (module->member.to > 0 && module->member.to <= bytes.size) {
		bytes.bytes += module->member.from;
		bytes.size = (size_t)(module->member.to - module->member.from);
	}
	return bytes;
}

struct sym_table *
sym_module_table(struct sym_module *module)
{
	if (unlikely(!module->is_read && module->is_usable)) {
		const struct mapped_file bytes = sym_module_bytes(module);

		module->is_read = true;
		module->options.flags |= SYM_QUIET_IF_STRIPPED;
		module->table = sym_open_mapped(
			module->origin != nullptr ? module->origin : module->path, &bytes,
			&module->options, &module->problem);
	}
	return module->is_usable ? module->table : nullptr;
}

void
sym_warn_unnamed(struct report *report, const char *cause, uint64_t unnamed, struct sym_total total)
{
	if (unnamed > 0)
		report_add(report, STATUS_OK,
			"%s; no %s for %" PRIu64 " of %" PRIu64 " %s%s (%.3g%%)", cause, total.name,
			unnamed, total.count, total.unit, plural(total.count),
			100 * (double)unnamed / (double)max_u64(total.count, 1));
}

static void
warn_of_stripped(const struct sym_resolver *resolver, struct sym_total total)
{
	const struct sym_module *worst = nullptr;
	uint64_t unnamed = 0;
	size_t files = 0;

	for (size_t i = 0; i < resolver->modules.count; i++) {
		const struct sym_module *const module = resolver->modules.at[i];

		if (worst == nullptr ||
			module->unresolved[SYM_STRIPPED] > worst->unresolved[SYM_STRIPPED])
			worst = module;
		unnamed += module->unresolved[SYM_STRIPPED];
		files += module->unresolved[SYM_STRIPPED] > 0;
	}
	if (files == 0)
		return;

	AUTO_FREE char *const cause = files == 1 ?
		format_string("%s: is stripped, and its debug file is missing", worst->path) :
		format_string("%s and %zu more: are stripped, and their debug files are missing",
			worst->path, files - 1);

	sym_warn_unnamed(resolver->report, cause, unnamed, total);
}

void
sym_resolver_warn(const struct sym_resolver *resolver, struct sym_total total)
{
	for (size_t i = 0; i < resolver->modules.count; i++) {
		const struct sym_module *const module = resolver->modules.at[i];
		AUTO_FREE char *const differs = format_string(
			"%s: is not the code that ran", module->path);

		sym_warn_unnamed(resolver->report, module->problem.messages.bytes,
			module->unresolved[SYM_UNUSABLE], total);
		sym_warn_unnamed(resolver->report, differs, module->unresolved[SYM_DIFFERS], total);
	}
	warn_of_stripped(resolver, total);
}

void
sym_resolver_report_faults(const struct sym_resolver *resolver)
{
	for (size_t i = 0; i < resolver->modules.count; i++) {
		const struct sym_module *const module = resolver->modules.at[i];

		if (module->is_usable && module->table != nullptr)
			report_copy(resolver->report, &module->problem);
	}
}
