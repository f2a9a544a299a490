#include "render/flamegraph/flamegraph.h"

#include "base/number.h"
#include "render/flamegraph/scene.h"
#include "render/flamegraph/xml.h"

static const unsigned char flamegraph_style[] = {
#embed "flamegraph.css" suffix(, 0)
};
static const unsigned char flamegraph_script[] = {
#embed "flamegraph.js" suffix(, 0)
};

/* In pixels. */
constexpr int TITLE_BASE = 30;
constexpr int LEGEND_TOP = 44;
constexpr int SWATCH = 10;
constexpr int LEGEND_GAP = 18;

/* A kind keeps its share when all of its frames were merged. */
static bool
is_in_legend(const struct flamegraph *graph, const struct scene *scene, size_t colour)
{
	return scene->is_used[colour] ||
		(scene->palette != &palette_of_changes && graph->code_kinds->weights[colour] > 0);
}

/* Returns where the legend ends. */
static unsigned
add_legend(const struct flamegraph *graph, const struct scene *scene, struct buffer *svg)
{
	AUTO_BUFFER struct buffer label = {};
	unsigned x = MARGIN;
	unsigned y = LEGEND_TOP;

	for (size_t colour = 0; colour < scene->palette->count; colour++) {
		if (!is_in_legend(graph, scene, colour))
			continue;
		label.length = 0;
		xml_add_quoted(&label, text_of(scene->palette->colours[colour].meaning));

		const int meaning_length = (int)label.length;

		if (scene->palette != &palette_of_changes && colour != KIND_MERGED)
			buffer_printf(&label, " %.1f%%",
				100 * (double)graph->code_kinds->weights[colour] /
					(double)graph->profile->whole);

		const unsigned width = SWATCH + LABEL_INSET +
			(unsigned)(CELL_WIDTH * (double)xml_width(buffer_text(&label)));

		if (x + width > graph->width - MARGIN) {
			x = MARGIN;
			y += ROW_HEIGHT;
		}
		buffer_printf(svg,
			"<g class=\"key\" data-colour=\"%c\" data-meaning=\"%.*s\" transform=\"translate(%u %u)\">"
			"<rect class=\"%c%d\" width=\"%d\" height=\"%d\" rx=\"2\"/>"
			"<text x=\"%d\" y=\"9\">%.*s</text></g>\n",
			palette_letter(colour), meaning_length, label.bytes, x, y,
			palette_letter(colour), SHADES / 2, SWATCH, SWATCH, SWATCH + LABEL_INSET,
			TEXT_FORMAT(label));
		x += width + LEGEND_GAP;
	}
	return y + ROW_HEIGHT;
}

static void
add_start(const struct flamegraph *graph, const struct scene *scene, size_t height,
	struct buffer *svg)
{
	buffer_printf(svg,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%zu\" viewBox=\"0 0 %u %zu\">\n"
		"<title>",
		graph->width, height, graph->width, height);
	xml_add_text(svg, text_of(graph->title));
	buffer_printf(svg, "</title>\n<style>\n%s", flamegraph_style);
	for (size_t colour = 0; colour < scene->palette->count; colour++)
		if (is_in_legend(graph, scene, colour))
			palette_add_rules(scene->palette, colour, svg);
	buffer_printf(svg, "</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n");
}

static void
add_root(const struct flamegraph *graph, size_t top, struct buffer *svg)
{
	buffer_printf(svg,
		"<g id=\"frames\" transform=\"translate(%d %zu)\">\n"
		"<rect class=\"root\" width=\"%u\" height=\"%d\"/><text x=\"%d\" dy=\"1.13em\">all: ",
		MARGIN, top, graph->width - 2 * MARGIN, ROW_HEIGHT - 1, LABEL_INSET);
	scene_describe(graph->profile, CALL_ROOT, svg);
	buffer_printf(svg, "</text>\n");
}

static void
add_heading(const struct flamegraph *graph, struct text legend, unsigned height, struct buffer *svg)
{
	buffer_printf(svg,
		"<g id=\"heading\"><rect class=\"paper\" width=\"100%%\" height=\"%u\"/>\n"
		"<text id=\"title\" x=\"%d\" y=\"%d\">",
		height, MARGIN, TITLE_BASE);
	xml_add_text(svg, text_of(graph->title));
	buffer_printf(svg, "</text>\n%.*s</g>\n", TEXT_FORMAT(legend));
}

static void
add_settings(const struct flamegraph *graph, struct buffer *svg)
{
	const struct profile *const profile = graph->profile;

	buffer_printf(svg,
		"<metadata id=\"settings\">{\"margin\":%d,\"rowHeight\":%d,\"labelInset\":%d,"
		"\"cellWidth\":%g,\"callCount\":%zu,\"sides\":%zu,"
		"\"places\":%u,\"isPartial\":%s}</metadata>\n"
		"<metadata id=\"unit\">",
		MARGIN, ROW_HEIGHT, LABEL_INSET, CELL_WIDTH, profile->tree.stacks.count,
		profile->tree.sides, profile->places, graph->is_partial ? "true" : "false");
	xml_add_text(svg, profile->unit);
	buffer_printf(svg, "</metadata>\n");
}

static void
print_between(struct sink *sink, const char *before, const struct buffer *part, const char *after)
{
	buffer_add(&sink->buffer, text_of(before));
	for (size_t done = 0; done < part->length; done += SINK_WRITE_SIZE) {
		buffer_add(&sink->buffer,
			(struct text){ part->bytes + done,
				(size_t)min_u64(part->length - done, SINK_WRITE_SIZE) });
		sink_poll(sink);
	}
	buffer_add(&sink->buffer, text_of(after));
}

void
flamegraph_print(const struct flamegraph *graph, struct sink *sink)
{
	struct buffer *const svg = &sink->buffer;
	AUTO_BUFFER struct buffer legend = {};
	struct scene scene;

	scene_make(&scene, graph);

	const unsigned heading_height = add_legend(graph, &scene, &legend);
	const size_t root_top = heading_height + MARGIN / 2 + scene.depth * ROW_HEIGHT;

	add_start(graph, &scene, root_top + ROW_HEIGHT + MARGIN, svg);
	add_root(graph, root_top, svg);
	print_between(sink, "", &scene.picture, "</g>\n");
	add_heading(graph, buffer_text(&legend), heading_height, svg);
	add_settings(graph, svg);
	print_between(sink, "<metadata id=\"names\">", &scene.names, "</metadata>\n");
	print_between(sink, "<metadata id=\"stacks\">", &scene.stacks, "</metadata>\n");
	buffer_printf(svg, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flamegraph_script);
	scene_free(&scene);
}
