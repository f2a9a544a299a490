#include "sym/image/image.h"

#include "base/sort.h"
#include "sym/table.h"

void
sym_image_free(struct sym_image *image)
{
	free(image->sections.at);
	free(image->inputs.at);
	free(image->variables.at);
}

struct sym_section *
sym_add_section(struct sym_table *table, struct sym_section section)
{
	section.first_input = table->image.inputs.count;
	return vec_push(&table->image.sections, section);
}

void
sym_add_input(struct sym_table *table, struct sym_input input)
{
	struct sym_image *const image = &table->image;

	if (image->sections.count == 0 || input.range.from == input.range.to)
		return;
	vec_push(&image->inputs, input);
	image->sections.at[image->sections.count - 1].input_count++;
}

void
sym_add_symbol_section(struct sym_table *table, struct range range, bool in_flash, bool in_ram)
{
	if (!(table->options.flags & SYM_IMAGE) || range.from >= range.to)
		return;
	table->image.has_only_symbols = true;
	sym_add_section(table,
		(struct sym_section){ .range = range,
			.load_address = in_flash ? NUMBER_UNKNOWN : NUMBER_NONE,
			.in_flash = in_flash,
			.in_ram = in_ram });
}

void
sym_input_set_file(struct sym_input *input, struct text file)
{
	const char *const open = text_ends(file, ")") ? memrchr(file.bytes, '(', file.length) :
							nullptr;

	input->archive = text_of("");
	input->object = file;
	if (open == nullptr || open == file.bytes)
		return;
	input->archive = (struct text){ file.bytes, (size_t)(open - file.bytes) };
	input->object = (struct text){ open + 1, file.length - input->archive.length - 2 };
}

void
sym_map_inputs(const struct sym_image *image, struct range_map *map)
{
	struct range_list list = {};

	for (uint32_t i = 0; i < image->inputs.count; i++) {
		const struct range range = image->inputs.at[i].range;

		range_list_add(&list, (struct ranked_range){ range.from, range.to, i, 0 });
	}
	range_map_build(map, &list);
	free(list.ranges.at);
}

/* A kernel is stored at one address and runs at another as a whole, which makes no second copy. */
void
sym_mark_copied_sections(struct sym_image *image)
{
	struct sym_section *const sections = image->sections.at;
	uint64_t lowest = NUMBER_NONE;
	uint64_t shift = 0;

	for (size_t i = 0; i < image->sections.count; i++) {
		if (sections[i].in_flash && sections[i].load_address < lowest) {
			lowest = sections[i].load_address;
			shift = sections[i].range.from - lowest;
		}
	}
	for (size_t i = 0; i < image->sections.count; i++) {
		const uint64_t own_shift = sections[i].range.from - sections[i].load_address;

		sections[i].in_ram |= sections[i].in_flash && own_shift != 0 && own_shift != shift;
	}
}

void
sym_doubt_overlays(struct sym_table *table)
{
	const struct sym_image *const image = &table->image;

	if (image->sections.count < 2 || image->has_only_symbols)
		return;

	AUTO_FREE uint32_t *const order = sort_order(
		image->sections.at, image->sections.count, sizeof(*image->sections.at));
	uint64_t taken_until = 0;

	for (size_t i = 0; i < image->sections.count; i++) {
		const struct sym_section *const section = &image->sections.at[order[i]];

		if (section->is_apart)
			continue;
		sym_doubts_add(&table->doubts,
			(struct range){
				section->range.from, min_u64(section->range.to, taken_until) },
			SYM_OVERLAID);
		taken_until = max_u64(taken_until, section->range.to);
	}
}
