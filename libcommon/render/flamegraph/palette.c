#include "render/flamegraph/palette.h"

/* All are light enough for dark text. */
const struct palette palette_of_kinds = { .count = FRAME_KINDS,
	.shade_step = 3,
	.colours = {
		[KIND_JAVASCRIPT] = { "JavaScript", 43, 98, 66 },
		[KIND_NODE] = { "Node library", 40, 62, 79 },
		[KIND_BUILTIN] = { "V8 builtin", 166, 52, 66 },
		[KIND_REGEXP] = { "regular expression", 205, 80, 76 },
		[KIND_JAVA] = { "Java", 112, 46, 68 },
		[KIND_JIT] = { "other JIT code", 78, 52, 68 },
		[KIND_INLINED] = { "inlined", 182, 52, 72 },
		[KIND_SCRIPT] = { "script", 212, 82, 76 },
		[KIND_ARRAY] = { "array", 42, 98, 68 },
		[KIND_CPP] = { "C++, Rust", 354, 90, 77 },
		[KIND_NATIVE] = { "native", 23, 100, 69 },
		[KIND_KERNEL] = { "kernel", 264, 72, 79 },
		[KIND_UNNAMED] = { "no name", 30, 6, 79 },
		[KIND_MERGED] = { "merged", 30, 12, 89 },
	} };

constexpr size_t CHANGES = 9;

const struct palette palette_of_changes = { .count = CHANGES,
	.colours = {
		{ "gone", 214, 78, 62 },
		{ "under half", 212, 80, 72 },
		{ "20–50% less", 210, 82, 81 },
		{ "5–20% less", 208, 80, 89 },
		{ "about the same", 30, 6, 89 },
		{ "5–25% more", 16, 100, 89 },
		{ "25–100% more", 12, 100, 81 },
		{ "over double", 8, 96, 72 },
		{ "new", 4, 90, 63 },
	} };

void
palette_add_library(struct palette *palette, const char *name)
{
	/* Away from the kernel's violet, and the later ones paler. */
	static const int hues[] = { 196, 140, 326, 56, 228, 2 };
	const size_t rank = palette->count - FRAME_KINDS;
	const bool is_pale = rank >= countof(hues);

	palette->colours[palette->count++] = (struct colour){ name, hues[rank % countof(hues)],
		is_pale ? 45 : 72, is_pale ? 84 : 71 };
}

size_t
palette_change(uint64_t before, uint64_t after)
{
	if (after == 0 || before == 0)
		return after == 0 ? 0 : CHANGES - 1;

	const double ratio = (double)after / (double)before;

	return (size_t)1 + (ratio >= 0.5) + (ratio > 0.8) + (ratio > 0.95) + (ratio >= 1.05) +
		(ratio >= 1.25) + (ratio > 2);
}

void
palette_add_rules(const struct palette *palette, size_t colour, struct buffer *css)
{
	const struct colour *const middle = &palette->colours[colour];

	for (int shade = 0; shade < SHADES; shade++) {
		const int turn = (shade - SHADES / 2) * palette->shade_step;

		buffer_printf(css, ".%c%d{fill:hsl(%d,%d%%,%d%%)}", palette_letter(colour), shade,
			(middle->hue + turn + 360) % 360, middle->saturation,
			middle->lightness + turn / 2);
	}
	buffer_add_byte(css, '\n');
}
