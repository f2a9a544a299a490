#include "qtrace/exec/trap_text.h"

#include <elf.h>
#include <inttypes.h>

#include "qtrace/syscalls.h"

/* The recorded processors number them alike. */
static const char *const signals[] = { "0", "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS",
	"FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM", "STKFLT", "CHLD", "CONT",
	"STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO",
	"PWR", "SYS" };

static size_t
add_signal(const struct qt_trap *trap, struct buffer *text)
{
	if (trap->number < countof(signals))
		buffer_printf(text, "SIG%s", signals[trap->number]);
	else if (trap->number != NUMBER_UNKNOWN)
		buffer_printf(text, "SIG%" PRIu64, trap->number);

	const size_t length = text->length;

	if (trap->has_result)
		buffer_printf(text, "%#" PRIx64, trap->arguments[0]);
	return length;
}

static void
add_number(char form, uint64_t number, unsigned elf_machine, struct buffer *text)
{
	if (form == 'd' || (form == 'l' && elf_machine == EM_ARM))
		buffer_printf(text, "%" PRId32, (int32_t)number);
	else if (form == 'l')
		buffer_printf(text, "%" PRId64, (int64_t)number);
	else if (form == 'o')
		buffer_printf(text, "%#" PRIo16, (uint16_t)number);
	else
		buffer_printf(text, "%#" PRIx64, number);
}

size_t
qt_trap_text(const struct qt_trap *trap, unsigned elf_machine, struct buffer *text)
{
	if (trap->kind != QT_TRAP_SYSCALL)
		return add_signal(trap, text);

	const struct qt_syscall *const call = qt_syscall(elf_machine, trap->number);
	const char *const forms = call != nullptr ? call->arguments : "xxxxxx";
	size_t strings = 0;

	if (call != nullptr)
		buffer_add(text, text_of(call->name));
	else if (trap->number != NUMBER_UNKNOWN)
		buffer_printf(text, "syscall_%" PRIu64, trap->number);

	const size_t length = text->length;

	for (size_t i = 0; forms[i] != '\0'; i++) {
		const bool is_string = forms[i] == 's' && strings < trap->text_count;
		const struct text string = is_string ? trap->texts[strings++] : (struct text){};

		buffer_add(text, text_of(i > 0 ? ", " : ""));
		if (is_string && trap->arguments[i] != 0)
			buffer_printf(text, "'%.*s'", TEXT_FORMAT(string));
		else
			add_number(forms[i], trap->arguments[i], elf_machine, text);
	}
	return length;
}
