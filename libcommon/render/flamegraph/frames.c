#include "render/flamegraph/frames.h"

#include <ctype.h>

#define MARK_LENGTH strlen(KERNEL_MARK)

/* Written by stackcollapse-perf and async-profiler. 0 and 1 are Java's lower tiers. */
static const struct {
	const char *text;
	enum frame_kind kind;
} marks[] = {
	{ KERNEL_MARK, KIND_KERNEL },
	{ "_[w]", KIND_KERNEL },
	{ "_[i]", KIND_INLINED },
	{ "_[j]", KIND_JIT },
	{ "_[0]", KIND_JIT },
	{ "_[1]", KIND_JIT },
};

/* How the names of Linux's entry points and system calls start, on ARM, ARM64 and x86. */
static const char *const kernel_entries[] = { "[vmlinux]", "[kernel.kallsyms]", "vector_swi",
	"vector_irq", "vector_dabt", "vector_pabt", "vector_und", "__vectors_start", "__irq_usr",
	"__irq_svc", "__dabt_", "__pabt_", "__und_", "ret_from_fork", "ret_fast_syscall",
	"ret_to_user", "start_kernel", "kernel_init", "kernel_thread_helper", "kthread",
	"worker_thread", "sys_", "(vector_start)", "asm_do_IRQ", "do_DataAbort", "do_PrefetchAbort",
	"do_undefinstr", "work_resched", "work_pending", "no_work_pending", "cpu_idle", "el0t_64_",
	"el0_sync", "el1h_64_", "entry_SYSCALL_", "asm_exc_", "asm_sysvec_", "asm_common_interrupt",
	nullptr };

static const char *const script_extensions[] = { ".py:", ".py)", ".rb:", ".php",
	".lua:", "<frozen ", nullptr };

static const char *const node_scripts[] = { " node:", " internal/", " native ", nullptr };

static bool
starts_with_any(struct text name, const char *const prefixes[])
{
	while (*prefixes != nullptr && !text_starts(name, *prefixes))
		prefixes++;
	return *prefixes != nullptr;
}

static bool
holds_any(struct text name, const char *const parts[])
{
	while (*parts != nullptr && text_find(name, *parts) == nullptr)
		parts++;
	return *parts != nullptr;
}

static bool
is_one_of(char byte, const char *set)
{
	return byte != '\0' && strchr(set, byte) != nullptr;
}

/* The length of the start that has none of some bytes. */
static size_t
length_before(struct text text, const char *set)
{
	size_t length = 0;

	while (length < text.length && !is_one_of(text.bytes[length], set))
		length++;
	return length;
}

static size_t
mark_of(struct text name)
{
	size_t i = 0;

	while (i < countof(marks) && !text_ends(name, marks[i].text))
		i++;
	return i;
}

struct text
frame_unmarked(struct text name)
{
	if (name.length > MARK_LENGTH && mark_of(name) < countof(marks))
		name.length -= MARK_LENGTH;
	return name;
}

static bool
is_javascript(struct text name)
{
	size_t line = name.length;

	while (line > 0 && isdigit((unsigned char)name.bytes[line - 1]))
		line--;
	return line > 0 && line < name.length && name.bytes[line - 1] == ':' &&
		text_has(name, ' ') && !holds_any(name, script_extensions);
}

/* A capitalised class after a package, as in java.lang.String or Ljava/io/File;.exists. */
static bool
is_java(struct text name, struct languages_seen languages_seen)
{
	if (text_find(name, "..") != nullptr) /* Rust's old mangling */
		return false;
	name.length = length_before(name, "( <");
	for (size_t i = 1; i + 1 < name.length; i++)
		if (is_one_of(name.bytes[i], "./") && isupper((unsigned char)name.bytes[i + 1]))
			return name.bytes[i] == '/' ?
				length_before(name, ".") > i :
				(languages_seen.has_java || length_before(name, ".") < i) &&
					!text_has(name, '/');
	return false;
}

static bool
is_unnamed(struct text name)
{
	return name.length == 0 || text_is(name, "?") || text_starts(name, "0x") ||
		(text_starts(name, "[") && text_ends(name, "]")) ||
		(text_starts(name, "(") && length_before(name, ")") + 1 == name.length);
}

static bool
is_array(struct text name)
{
	return text_ends(name, "[]") ||
		(text_starts(name, "[") &&
			(name.length == 2 || name.bytes[1] == '[' ||
				(name.bytes[1] == 'L' && text_ends(name, ";"))));
}

void
languages_add(struct languages_seen *languages_seen, struct text name)
{
	languages_seen->has_javascript |= is_javascript(frame_unmarked(name));
	languages_seen->has_java |= text_starts(name, "java.") || text_starts(name, "java/");
	languages_seen->has_kernel_marks |= text_ends(name, KERNEL_MARK);
}

static enum frame_kind
unmarked_kind(struct text name, struct languages_seen languages_seen)
{
	if (!languages_seen.has_kernel_marks && starts_with_any(name, kernel_entries))
		return KIND_KERNEL;
	if (is_javascript(name))
		return holds_any(name, node_scripts) ? KIND_NODE : KIND_JAVASCRIPT;
	if (holds_any(name, script_extensions))
		return KIND_SCRIPT;
	if (is_unnamed(name))
		return text_is(name, MERGED_FRAME) ? KIND_MERGED : KIND_UNNAMED;
	if (!languages_seen.has_javascript && is_array(name))
		return KIND_ARRAY;
	if (is_java(name, languages_seen))
		return KIND_JAVA;
	if (text_find(name, "::") != nullptr || text_starts(name, "_Z") ||
		text_starts(name, "operator"))
		return KIND_CPP;
	if (languages_seen.has_javascript && (length_before(name, "\\^|+?[") < name.length))
		return KIND_REGEXP;
	if (text_has(name, '('))
		return KIND_CPP;
	return languages_seen.has_javascript && isupper((unsigned char)name.bytes[0]) ?
		KIND_BUILTIN :
		KIND_NATIVE;
}

/* A backtick is also in .NET's List`1, and in the quotes of MSVC's `anonymous namespace'. */
struct text
frame_library(struct text name)
{
	const size_t length = length_before(name, "`:<");

	return length + 1 < name.length && name.bytes[length] == '`' &&
			!isdigit((unsigned char)name.bytes[length + 1]) && length > 0 &&
			name.bytes[length - 1] != ' ' ?
		(struct text){ name.bytes, length } :
		text_of("");
}

static struct text
without_library(struct text name)
{
	const size_t length = frame_library(name).length;

	return text_after(name, length + (length > 0));
}

enum frame_kind
frame_kind(struct text name, struct languages_seen languages_seen)
{
	const size_t mark = mark_of(name);
	const enum frame_kind kind = unmarked_kind(
		without_library(frame_unmarked(name)), languages_seen);
	const bool names_its_language = kind <= KIND_JAVA;

	if (mark == countof(marks) && frame_library(name).length > 0 && kind != KIND_KERNEL &&
		kind != KIND_UNNAMED && kind != KIND_CPP)
		return KIND_NATIVE;
	if (mark == countof(marks) || (marks[mark].kind == KIND_JIT && names_its_language))
		return kind;
	return marks[mark].kind;
}

/* "f /a/b.js:1:2" becomes "f b.js:1:2", and "(anonymous) /a/b.js:1:2" just "b.js:1:2". */
static void
abridge_script(struct buffer *buffer, struct text name)
{
	const struct text file = path_base(name);
	const size_t first_word = length_before(name, " ");
	size_t kept = first_word + length_before(text_after(name, first_word), "/");

	while (kept > 0 && kept < name.length && !is_one_of(name.bytes[kept - 1], " ("))
		kept--;
	if (text_starts(name, "(anonymous) ") && kept < name.length)
		kept = 0;
	buffer_add(buffer, (struct text){ name.bytes, kept });
	if (kept < name.length)
		buffer_add(buffer, file);
}

/* Add a name without its template arguments, anonymous namespaces and parameter list. */
static void
add_bare_name(struct buffer *buffer, struct text name)
{
	static const char anonymous[] = "(anonymous namespace)::";
	size_t nesting = 0;

	for (size_t i = 0; i < name.length; i++) {
		const char byte = name.bytes[i];

		if (text_starts(text_after(name, i), anonymous))
			i += strlen(anonymous) - 1;
		else if (byte == '<' && i > 0 && !is_one_of(name.bytes[i - 1], ".:"))
			nesting++;
		else if (nesting > 0)
			nesting -= byte == '>';
		else if (byte == '(' && i > 0)
			break;
		else
			buffer_add_byte(buffer, byte);
	}
}

/* "void a::B<int>::f(int) const" becomes "B::f", and "a/b/C.f(I)V" becomes "C.f". */
static void
abridge_qualified(struct buffer *buffer, struct text name)
{
	const size_t start = buffer->length;
	char *const bare = buffer_reserve(buffer, name.length);

	add_bare_name(buffer, name);

	const size_t length = buffer->length - start;
	size_t from = length;
	size_t separators = 0;

	for (; from > 0 && !is_one_of(bare[from - 1], " /"); from--)
		if (is_one_of(bare[from - 1], ":.") &&
			(from == length || !is_one_of(bare[from], ":.")) && ++separators == 2)
			break;
	/* V8's plain functions all lie in this namespace. */
	if (text_starts(text_after(buffer_text(buffer), start + from), "internal::"))
		from += strlen("internal::");
	memmove(bare, bare + from, length - from);
	buffer->length -= from;
}

void
frame_abridge(struct buffer *buffer, struct text name, enum frame_kind kind)
{
	const bool is_qualified = kind == KIND_CPP || kind == KIND_JAVA || kind == KIND_INLINED;

	name = without_library(frame_unmarked(name));
	if (kind == KIND_JAVASCRIPT || kind == KIND_NODE || kind == KIND_SCRIPT)
		abridge_script(buffer, name);
	else if (is_qualified && text_find(name, "operator") == nullptr)
		abridge_qualified(buffer, name);
	else
		buffer_add(buffer, name);
}
