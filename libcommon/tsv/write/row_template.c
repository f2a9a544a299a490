#include "tsv/write/row_template.h"

#include <stdlib.h>

static void
start_piece(struct template_draft *draft)
{
	draft->piece_start = draft->bytes.length;
	buffer_fill(&draft->bytes, 0, sizeof(struct template_piece));
}

static void
end_piece(struct template_draft *draft, uint32_t hole)
{
	const size_t text_start = draft->piece_start + sizeof(struct template_piece);
	const struct template_piece piece = { (uint32_t)(draft->bytes.length - text_start), hole };

	memcpy(draft->bytes.bytes + draft->piece_start, &piece, sizeof(piece));
}

void
template_begin(struct template_draft *draft)
{
	draft->bytes.length = 0;
	start_piece(draft);
}

void
template_add_column(struct template_draft *draft, const struct row_format *format, size_t place,
	bool allows_hole, const void *record, size_t index)
{
	const struct column_def *const def = &format->layout->columns[place];

	if (allows_hole && def->varies == PER_ROW &&
		(def->is_known == nullptr || def->is_known(record, index))) {
		end_piece(draft, (uint32_t)place);
		start_piece(draft);
	} else {
		value_add(&draft->bytes, column_value(def, record, index), format->address_digits);
		draft->bytes.length--; /* its tab */
	}
}

struct text
template_finish(struct template_draft *draft)
{
	end_piece(draft, TEMPLATE_END);
	return buffer_text(&draft->bytes);
}

char *
template_put_other(char *to, struct value value)
{
	/* A PER_ROW column must be a number, an address or a mark. */
	if (value.kind != VALUE_NONE && value.kind != VALUE_UNKNOWN)
		abort();
	*to = value.kind == VALUE_NONE ? '-' : '?';
	return to + 1;
}
