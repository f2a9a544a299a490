#include "record/program.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "sym/elf_file.h"

static const struct processor {
	uint32_t elf_machine;
	uint8_t elf_class;
	const char *qemu;
	const char *cross_roots[2]; /* where Debian's cross compilers keep their libraries */
} processors[] = {
	{ EM_X86_64, ELFCLASS64, "qemu-x86_64", { "/usr/x86_64-linux-gnu" } },
	{ EM_AARCH64, ELFCLASS64, "qemu-aarch64", { "/usr/aarch64-linux-gnu" } },
	{ EM_ARM, ELFCLASS32, "qemu-arm",
		{ "/usr/arm-linux-gnueabihf", "/usr/arm-linux-gnueabi" } },
};

static bool
is_program(const char *path)
{
	struct stat info;

	return access(path, X_OK) == 0 && stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

/* As a shell would find it; for free(). NULL, with errno set, if it is not there. */
static char *
search_path(const char *name)
{
	const char *const variable = getenv("PATH");
	struct text rest = text_of(variable != nullptr ? variable : "/usr/bin:/bin");
	struct text directory;

	if (strchr(name, '/') != nullptr)
		return access(name, X_OK) == 0 ? realpath(name, nullptr) : nullptr;
	while (text_split(&rest, ':', &directory)) {
		char *const path = format_string("%.*s/%s",
			TEXT_FORMAT(directory.length > 0 ? directory : text_of(".")), name);
		char *const found = is_program(path) ? realpath(path, nullptr) : nullptr;

		free(path);
		if (found != nullptr)
			return found;
	}
	errno = ENOENT;
	return nullptr;
}

/* The path of its loader, or empty for a static program. */
static struct text
loader_of(const struct elf_file *file, struct text content)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment) != nullptr; i++)
		if (segment.p_type == PT_INTERP && segment.p_offset < content.length)
			return (struct text){ content.bytes + segment.p_offset,
				strnlen(content.bytes + segment.p_offset,
					content.length - (size_t)segment.p_offset) };
	return text_of("");
}

static bool
is_under(const char *root, struct text loader)
{
	AUTO_FREE char *const path = format_string("%s%.*s", root, TEXT_FORMAT(loader));
	const bool exists = access(path, F_OK) == 0;

	return exists;
}

static bool
find_root(struct rec_program *program, const char *const roots[2], struct text loader,
	struct report *report)
{
	if (loader.length == 0 || is_under("", loader) ||
		(program->root != nullptr ? is_under(program->root, loader) :
					    getenv("QEMU_LD_PREFIX") != nullptr))
		return true;
	for (size_t i = 0; program->root == nullptr && i < 2 && roots[i] != nullptr; i++) {
		if (is_under(roots[i], loader)) {
			program->root = roots[i];
			return true;
		}
	}
	report_add(report, STATUS_FAILED,
		"%s: its loader %.*s is not there; give the root of its libraries with -r",
		program->words[0], TEXT_FORMAT(loader));
	return false;
}

static bool
examine(struct rec_program *program, const struct mapped_file *mapped, struct report *report)
{
	const struct text content = mapped_file_text(mapped);
	struct elf_file file = {};
	const struct processor *processor = nullptr;
	bool is_good = false;

	if (text_starts(content, ELFMAG) && elf_file_open(&file, mapped, program->path))
		for (size_t i = 0; i < countof(processors); i++)
			if (file.header.e_machine == processors[i].elf_machine &&
				file.header.e_ident[EI_CLASS] == processors[i].elf_class &&
				file.header.e_ident[EI_DATA] == ELFDATA2LSB)
				processor = &processors[i];
	if (processor != nullptr) {
		program->elf_machine = processor->elf_machine;
		if (program->qemu == nullptr)
			program->qemu = processor->qemu;
		is_good = find_root(
			program, processor->cross_roots, loader_of(&file, content), report);
	} else {
		report_add(report, STATUS_FAILED, "%s: %s", program->path,
			text_starts(content, "#!") ?
				"is a script; record its interpreter, with the script as an argument" :
				"is no program for x86-64, aarch64 or little-endian 32-bit ARM");
	}
	elf_file_close(&file);
	return is_good;
}

bool
rec_program_find(struct rec_program *program, struct report *report)
{
	struct mapped_file mapped = {};

	program->path = search_path(program->words[0]);
	if (program->path == nullptr)
		report_add(report, STATUS_FAILED, "%s: %s", program->words[0], strerror(errno));

	const bool is_good = program->path != nullptr &&
		mapped_file_open(&mapped, program->path, report) &&
		examine(program, &mapped, report);

	mapped_file_close(&mapped);
	return is_good;
}

void
rec_program_free(struct rec_program *program)
{
	free(program->path);
}

bool
rec_program_check(struct rec_program *program, bool waits)
{
	while (!program->has_ended) {
		const pid_t got = waitpid(program->pid, &program->status, waits ? 0 : WNOHANG);

		if (got == 0)
			break;
		program->has_ended = got > 0 || errno != EINTR;
	}
	return program->has_ended;
}
