#include "record/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "sym/elf_file.h"

/* As in the kernel. */
constexpr size_t SCRIPT_LINE_LIMIT = 255;
constexpr int INTERPRETERS_LIMIT = 5;

static const char how_to_get_qemu[] =
	"Debian's qemu-user takes plugins only up to QEMU 9.0; for a later one, run \"make deps install\" in tracetab's source, which builds one that does, or configure QEMU with --enable-plugins --target-list=x86_64-linux-user,aarch64-linux-user,arm-linux-user and give it with --qemu";

static const struct rec_processor {
	uint32_t elf_machine;
	uint8_t elf_class;
	const char *name;
	const char *cross_roots[2]; /* where Debian's cross compilers keep their libraries */
} processors[REC_PROCESSORS] = {
	{ EM_X86_64, ELFCLASS64, "x86_64", { "/usr/x86_64-linux-gnu" } },
	{ EM_AARCH64, ELFCLASS64, "aarch64", { "/usr/aarch64-linux-gnu" } },
	{ EM_ARM, ELFCLASS32, "arm", { "/usr/arm-linux-gnueabihf", "/usr/arm-linux-gnueabi" } },
};

static bool
is_program(const char *path)
{
	struct stat info;

	return access(path, X_OK) == 0 && stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

char *
rec_search_path(const char *name)
{
	const char *const variable = getenv("PATH");
	struct text rest = text_of(variable != nullptr ? variable : "/usr/bin:/bin");
	struct text directory;

	if (strchr(name, '/') != nullptr)
		return access(name, X_OK) == 0 ? format_string("%s", name) : nullptr;
	while (text_split(&rest, ':', &directory)) {
		char *const path = format_string("%.*s/%s",
			TEXT_FORMAT(directory.length > 0 ? directory : text_of(".")), name);

		if (is_program(path))
			return path;
		free(path);
	}
	errno = ENOENT;
	return nullptr;
}

/* The path of one of the files that are installed with qt-record; for free(). */
static char *
own_file(const char *prefix, const char *name)
{
	AUTO_FREE char *const own_path = realpath("/proc/self/exe", nullptr);
	const struct text own = text_of(own_path != nullptr ? own_path : "");

	return format_string("%.*s../lib/tracetab/%s%s", (int)(own.length - path_base(own).length),
		own.bytes, prefix, name);
}

static bool
find_plugin(struct rec_launcher *launcher, struct report *report)
{
	if (launcher->plugin == nullptr)
		launcher->plugin = own_file("", "qt-record.so");
	if (access(launcher->plugin, R_OK) == 0)
		return true;
	report_add(report, STATUS_FAILED, "%s: %s; it is built and installed with qt-record",
		launcher->plugin, strerror(errno));
	return false;
}

/* Such a QEMU exports the functions of the interface. A script that starts one is trusted. */
static bool
takes_plugins(const char *path)
{
	struct report ignored = {};
	struct mapped_file mapped = {};
	const bool does = mapped_file_open(&mapped, path, &ignored) &&
		(!text_starts(mapped_file_text(&mapped), ELFMAG) ||
			memmem(mapped.bytes, mapped.size, "qemu_plugin_tb_n_insns",
				sizeof("qemu_plugin_tb_n_insns")) != nullptr);

	mapped_file_close(&mapped);
	report_free(&ignored);
	return does;
}

static bool
is_given(const struct rec_launcher *launcher, const struct rec_processor *processor)
{
	for (size_t i = 0; launcher->qemu != nullptr && i < REC_PROCESSORS; i++)
		if (strstr(path_base(text_of(launcher->qemu)).bytes, processors[i].name) != nullptr)
			return processor == &processors[i];
	return launcher->qemu != nullptr && processor == launcher->first;
}

/* Its whole path, since the program may change directory. NULL after reporting why not. */
static char *
find_qemu(const struct rec_launcher *launcher, const struct rec_processor *processor,
	struct report *report)
{
	AUTO_FREE char *const usual = format_string("qemu-%s", processor->name);
	AUTO_FREE char *const own = own_file("qemu-", processor->name);
	const bool is_chosen = is_given(launcher, processor);
	const char *const ours = is_program(own) ? own : usual;
	const char *const name = is_chosen ? launcher->qemu : ours;
	AUTO_FREE char *const path = rec_search_path(name);

	if (path == nullptr)
		report_add(report, STATUS_FAILED,
			"%s: %s; on Debian it is in the package qemu-user", name, strerror(errno));
	else if (!takes_plugins(path))
		report_add(
			report, STATUS_FAILED, "%s: takes no plugins. %s", path, how_to_get_qemu);
	else
		return path[0] == '/' ? format_string("%s", path) : realpath(path, nullptr);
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

/* A script's shell, which is the host's, has no use for the root of another processor. */
static bool
find_root(const char *given, const char *const roots[2], struct text loader,
	struct rec_launch *launch, struct report *report)
{
	if (given != nullptr && is_under(given, loader))
		launch->root = given;
	if (launch->root != nullptr || is_under("", loader) || loader.length == 0 ||
		(given == nullptr && getenv("QEMU_LD_PREFIX") != nullptr))
		return true;
	for (size_t i = 0; given == nullptr && i < 2 && roots[i] != nullptr; i++) {
		if (is_under(roots[i], loader)) {
			launch->root = roots[i];
			return true;
		}
	}
	report_add(report, STATUS_FAILED,
		"%s: its loader %.*s is not there; give the root of its libraries with -r",
		launch->path, TEXT_FORMAT(loader));
	return false;
}

static bool
examine_elf(struct rec_launcher *launcher, const struct mapped_file *mapped,
	struct rec_launch *launch, struct report *report)
{
	const struct text content = mapped_file_text(mapped);
	struct elf_file file = {};
	const struct rec_processor *processor = nullptr;
	bool is_good = false;

	if (text_starts(content, ELFMAG) && elf_file_open(&file, mapped, launch->path))
		for (size_t i = 0; i < REC_PROCESSORS; i++)
			if (file.header.e_machine == processors[i].elf_machine &&
				file.header.e_ident[EI_CLASS] == processors[i].elf_class &&
				file.header.e_ident[EI_DATA] == ELFDATA2LSB &&
				(file.header.e_type == ET_EXEC || file.header.e_type == ET_DYN))
				processor = &processors[i];
	if (processor != nullptr) {
		char **const qemu = &launcher->emulators[processor - processors];

		if (launcher->first == nullptr)
			launcher->first = processor;
		if (*qemu == nullptr)
			*qemu = find_qemu(launcher, processor, report);
		launch->elf_machine = processor->elf_machine;
		launch->qemu = *qemu;
		is_good = *qemu != nullptr &&
			find_root(launcher->root, processor->cross_roots, loader_of(&file, content),
				launch, report);
	} else {
		report_add(report, STATUS_FAILED,
			"%s: is no program for x86-64, aarch64 or little-endian 32-bit ARM, and no script that starts with #!",
			launch->path);
	}
	elf_file_close(&file);
	return is_good;
}

static void
add_word(struct buffer *words, struct text word)
{
	buffer_add(words, word);
	buffer_add_byte(words, '\0');
}

/* As for the kernel, a carriage return is part of a word. */
static struct text
strip_blanks(struct text text)
{
	while (text.length > 0 && (text.bytes[0] == ' ' || text.bytes[0] == '\t'))
		text = text_after(text, 1);
	while (text_ends(text, " ") || text_ends(text, "\t"))
		text.length--;
	return text;
}

/* Put a script's interpreter, and the one argument that it may have, before the words. */
static bool
take_interpreter(struct text script, struct rec_launch *launch, struct report *report)
{
	struct text rest = { script.bytes,
		strnlen(script.bytes, (size_t)min_u64(script.length, SCRIPT_LINE_LIMIT)) };
	struct buffer words = {};
	struct text line;
	size_t length = 0;

	(void)text_split(&rest, '\n', &line);
	line = strip_blanks(text_after(line, strlen("#!")));
	while (length < line.length && line.bytes[length] != ' ' && line.bytes[length] != '\t')
		length++;
	add_word(&words, (struct text){ line.bytes, length });
	if (length < line.length)
		add_word(&words, strip_blanks(text_after(line, length)));
	buffer_add(&words, buffer_text(&launch->words));
	buffer_free(&launch->words);
	launch->words = words;

	char *const path = access(words.bytes, X_OK) == 0 ? realpath(words.bytes, nullptr) :
							    nullptr;

	if (path == nullptr) {
		report_add(report, STATUS_FAILED, "%s: its interpreter %s: %s", launch->path,
			words.bytes,
			text_ends(text_of(words.bytes), "\r") ?
				"the line ends in a carriage return" :
				strerror(errno));
		return false;
	}
	free(launch->path);
	launch->path = path;
	return true;
}

bool
rec_launch_prepare(struct rec_launcher *launcher, const char *path, const char *name,
	const char *first_word, struct rec_launch *launch, struct report *report)
{
	bool is_good = find_plugin(launcher, report);

	*launch = (struct rec_launch){ .path = format_string("%s", path) };
	for (int depth = 0; is_good && launch->qemu == nullptr; depth++) {
		struct mapped_file mapped = {};

		if (!is_program(launch->path)) {
			report_add(
				report, STATUS_FAILED, "%s: is no executable file", launch->path);
			return false;
		}
		if (!mapped_file_open(&mapped, launch->path, report))
			return false;

		const struct text content = mapped_file_text(&mapped);
		const bool is_script = text_starts(content, "#!") && depth < INTERPRETERS_LIMIT;

		if (depth == 0)
			add_word(&launch->words, text_of(is_script ? name : first_word));
		is_good = is_script ? take_interpreter(content, launch, report) :
				      examine_elf(launcher, &mapped, launch, report);
		mapped_file_close(&mapped);
	}
	return is_good;
}

void
rec_launch_free(struct rec_launch *launch)
{
	free(launch->path);
	buffer_free(&launch->words);
}

void
rec_launcher_free(struct rec_launcher *launcher)
{
	free(launcher->plugin);
	for (size_t i = 0; i < REC_PROCESSORS; i++)
		free(launcher->emulators[i]);
}

void
rec_launch_command(const struct rec_launcher *launcher, const struct rec_launch *launch,
	int shared_fd, struct buffer *command)
{
	const struct text first_word = text_of(launch->words.bytes);

	buffer_printf(command, "%s%c-plugin%cfile=", launch->qemu, '\0', '\0');
	for (const char *at = launcher->plugin; *at != '\0'; at++)
		buffer_fill(command, *at, *at == ',' ? 2 : 1);
	buffer_printf(command, ",fd=%d%c-0%c%s%c", shared_fd, '\0', '\0', first_word.bytes, '\0');
	if (launch->root != nullptr) {
		AUTO_FREE char *const root = realpath(launch->root, nullptr);

		buffer_printf(
			command, "-L%c%s%c", '\0', root != nullptr ? root : launch->root, '\0');
	}
	add_word(command, text_of(launch->path));
	buffer_add(command, text_after(buffer_text(&launch->words), first_word.length + 1));
}

void
rec_launch_report_failure(const struct rec_launch *launch, struct report *report)
{
	report_add(report, STATUS_FAILED, "%s did not start %s; it must take plugins. %s",
		launch->qemu, launch->path, how_to_get_qemu);
}
