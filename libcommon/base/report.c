#include "base/report.h"

void
report_vadd(struct report *report, enum status status, const char *format, va_list arguments)
{
	buffer_vprintf(&report->messages, format, arguments);
	buffer_add_byte(&report->messages, '\0');
	if (status > report->status)
		report->status = status;
}

void
report_add(struct report *report, enum status status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report_vadd(report, status, format, arguments);
	va_end(arguments);
}

void
report_copy(struct report *to, const struct report *from)
{
	buffer_add(&to->messages, buffer_text(&from->messages));
	if (from->status > to->status)
		to->status = from->status;
}

void
report_free(struct report *report)
{
	buffer_free(&report->messages);
	report->status = STATUS_OK;
}

struct text
report_last(const struct report *report)
{
	const char *const end = memrchr(report->messages.bytes, '\0', report->messages.length - 1);

	return text_of(end != nullptr ? end + 1 : report->messages.bytes);
}
