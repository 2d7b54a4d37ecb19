#include "ext/pictures/svg_page.h"

#include "parsers/base/number.h"

enum { LABEL_PADDING = 4, SHORTEST_CUT_LABEL = 5 };

/* Attributes give the light colours, so a viewer without CSS loses only the dark ones. The picture has its
 * own background, and is readable on any page. Rules are scoped, as they would reach a page that inlines it.
 */
static const char style_start[] = "<style>\n"
                                  ".ftrace .slices text{pointer-events:none}\n"
                                  "@media (prefers-color-scheme:dark){\n"
                                  ".ftrace .page{fill:#0d1117;stroke:#3d444d}.ftrace .band{fill:#161b22}\n"
                                  ".ftrace .grid{stroke:#30363d}.ftrace .track{fill:#e6edf3}\n"
                                  ".ftrace .quiet{fill:#9198a1}\n";

#define PICTURE_START "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"ftrace\" width=\"1000\" height=\""
#define BACKGROUND_START "<rect class=\"page\""
#define PICTURE_END "</svg>\n"
_Static_assert(SVG_WIDTH == 1000, "PICTURE_START has the width");

static void write_first_line(struct buffer *out, int height)
{
    buffer_printf(out,
                  PICTURE_START "%d\" viewBox=\"0 0 %d %d\" fill=\"#1f2328\" font-size=\"12\" "
                                "font-family=\"Menlo,Consolas,'DejaVu Sans Mono',monospace\">\n",
                  height, SVG_WIDTH, height);
}

static void write_background(struct buffer *out, int height)
{
    buffer_printf(out,
                  BACKGROUND_START " x=\".5\" y=\".5\" width=\"%d\" height=\"%d\" rx=\"6\" fill=\"#fff\" "
                                   "stroke=\"#d1d9e0\"/>\n",
                  SVG_WIDTH - 1, height - 1);
}

void svg_page_begin(struct svg_page *page, const char *dark_rules)
{
    int height = page->bottom + SVG_MARGIN;
    for (size_t i = 0; i < page->notes.size; i++)
        height += page->notes.bytes[i] == '\n' ? SVG_LINE_HEIGHT : 0;
    write_first_line(&page->out, height);
    buffer_printf(&page->out, "%s%s}\n</style>\n", style_start, dark_rules);
    write_background(&page->out, height);
}

void svg_page_end(struct svg_page *page)
{
    struct span notes = buffer_span(&page->notes);
    for (int y = page->bottom + SVG_LINE_HEIGHT; notes.size; y += SVG_LINE_HEIGHT) {
        struct span note = span_take_until(&notes, '\n');
        buffer_printf(&page->out,
                      "<text class=\"quiet note\" fill=\"#59636e\" x=\"%d\" y=\"%d\">%.*s</text>\n",
                      SVG_MARGIN, y, (int)note.size, note.at);
    }
    buffer_append(&page->out, SPAN(PICTURE_END));
    page->out.failed |= page->notes.failed;
    buffer_free(&page->notes);
}

void svg_page_empty(struct svg_page *page, const char *note)
{
    page->bottom = SVG_MARGIN / 2;
    buffer_printf(&page->notes, "%s\n", note);
    svg_page_begin(page, "");
    svg_page_end(page);
}

bool svg_page_add_title(struct buffer *out, struct span picture, struct span title)
{
    enum { TITLE_HEIGHT = 30, TITLE_COLUMNS = 107 }; /* in a font of 15 pixels */
    uint64_t height;
    if (!span_take(&picture, SPAN(PICTURE_START)) || !take_decimal(&picture, &height) ||
        height > INT32_MAX / 2)
        return false;
    span_take_until(&picture, '\n');
    const char *background = span_find(picture, SPAN(BACKGROUND_START));
    if (!background)
        return false;
    struct span drawing = span_between(background, span_end(picture));
    span_take_until(&drawing, '\n');
    if (!span_ends_with(drawing, SPAN(PICTURE_END)))
        return false;

    write_first_line(out, (int)height + TITLE_HEIGHT);
    buffer_append(out, span_between(picture.at, background));
    write_background(out, (int)height + TITLE_HEIGHT);
    buffer_printf(out, "<text class=\"track title\" x=\"%d\" y=\"24\" font-size=\"15\" font-weight=\"bold\">",
                  SVG_MARGIN);
    svg_append_text(out, title, TITLE_COLUMNS);
    buffer_printf(out, "</text>\n<g transform=\"translate(0 %d)\">\n", TITLE_HEIGHT);
    buffer_append(out, span_front(drawing, drawing.size - strlen(PICTURE_END)));
    buffer_append(out, SPAN("</g>\n" PICTURE_END));
    return true;
}

const char *svg_colour_of(struct span name)
{
    static const char *const palette[] = {
        "#7fb8ec", "#f2a2cb", "#b5d56f", "#9fcdf5", "#d2ae8c", "#9daef5", "#ff9f7a", "#b9a3e8",
        "#f7c065", "#62c6a0", "#b3c1d1", "#d99be3", "#c9c47a", "#f7897f", "#8ad4f0", "#f0dc78",
        "#6fd0cb", "#e8919f", "#7cc576", "#e6c39f", "#93d5a2", "#6cb5c9", "#e0aa4f", "#f5b8b0",
        "#d3c5f7", "#f7a95c", "#a8e0d0", "#c7a2c0", "#d0e394",
    };
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < name.size; i++)
        hash = (hash ^ (unsigned char)name.at[i]) * 16777619U;
    return palette[hash % COUNT_OF(palette)];
}

size_t svg_label_columns(double width)
{
    return (size_t)(fmax(width - 2 * LABEL_PADDING, 0) / SVG_COLUMN_WIDTH);
}

void svg_label_bar(struct buffer *out, struct span name, const char *figure, double x, double width, int y)
{
    size_t room = svg_label_columns(width);
    size_t needed = svg_text_columns(name, room);
    if (!room || (needed > room && room < SHORTEST_CUT_LABEL))
        return;
    buffer_printf(out, "<text x=\"%s\" y=\"%d\">", svg_length(x + LABEL_PADDING).text, y + SVG_BASELINE);
    svg_append_text(out, name, room);
    if (needed + 1 + strlen(figure) <= room)
        buffer_printf(out, " <tspan fill-opacity=\".7\">%s</tspan>", figure);
    buffer_append(out, SPAN("</text>\n"));
}
