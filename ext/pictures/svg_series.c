#include "ext/pictures/svg_series.h"

enum { UNIT_COLUMNS = 16 };

/* Hues that stay apart under the common kinds of colour blindness. A dark page gets lighter ones. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#1f2328", "#009e73",
                                      "#c2649a", "#b88400", "#3d9fd6"};
const char series_dark_rules[] =
    ".ftrace .s0{color:#56b4e9}.ftrace .s1{color:#ff8a3d}.ftrace .s2{color:#e6edf3}\n"
    ".ftrace .s3{color:#1fb88c}.ftrace .s4{color:#e08fbc}.ftrace .s5{color:#f0e442}\n"
    ".ftrace .s6{color:#8c8cff}\n";

/* The three lists have lengths without a common factor, so series that share one thing differ in the others.
 */
static const char *const markers[] = {
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "m-3.5-3.5h7v7h-7z",
    "m0-5 5 8.5h-10z",
    "m0-5 5 5-5 5-5-5z",
    "m0 5 5-8.5h-10z",
};
static const char *const dashes[] = {"none", "7 3", "2 2", "9 2 2 2"};

struct shown_series choose_series(struct series *all, size_t count, double (*merit)(const struct series *),
                                  struct job *job)
{
    struct shown_series shown = {.range = EMPTY_RANGE};
    for (size_t i = 0; i < count && job_continues_at(job, i); i++) {
        if (shown.count == MAX_SHOWN_SERIES) {
            size_t least = 0;
            for (size_t other = 1; other < shown.count; other++)
                if (merit(shown.items[other]) <= merit(shown.items[least]))
                    least = other;
            if (merit(&all[i]) <= merit(shown.items[least]))
                continue;
            memmove(&shown.items[least], &shown.items[least + 1],
                    (--shown.count - least) * sizeof *shown.items);
        }
        shown.items[shown.count++] = &all[i];
    }
    for (size_t i = 0; i < shown.count; i++)
        range_include(&shown.range, shown.items[i]->range);
    return shown;
}

static void begin_group(struct buffer *out, const char *role, const struct series *series, size_t index)
{
    size_t colour = index % COUNT_OF(colours);
    buffer_printf(out, "<g class=\"%s s%zu\" color=\"%s\"><title>", role, colour, colours[colour]);
    svg_append_text(out, series->name, SVG_TITLE_COLUMNS);
    buffer_printf(out, "\n%zu value%s from ", series->points.count, plural(series->points.count));
    append_exact_value(out, series->unit, series->unit_name, series->range.least);
    buffer_append(out, SPAN(" to "));
    append_exact_value(out, series->unit, series->unit_name, series->range.greatest);
    buffer_append(out, SPAN("</title>\n"));
}

void series_begin(struct buffer *out, const struct series *series, size_t index)
{
    begin_group(out, "series", series, index);
}

void series_begin_line(struct buffer *out, size_t index, enum line_style style)
{
    buffer_append(
        out, SPAN("<path class=\"line\" fill=\"none\" stroke=\"currentColor\" stroke-linejoin=\"round\" "));
    if (style == LINE_DASHED)
        buffer_printf(out, "stroke-width=\"2\" stroke-dasharray=\"%s\" d=\"",
                      dashes[index % COUNT_OF(dashes)]);
    else
        buffer_printf(out, "%s d=\"", style == LINE_DENSE ? "stroke-opacity=\".7\"" : "stroke-width=\"1.5\"");
}

void series_draw_marker(struct buffer *out, size_t index, double x, double y)
{
    buffer_printf(out, "<path class=\"marker\" fill=\"currentColor\" d=\"M%s %s%s\"/>\n", svg_length(x).text,
                  svg_length(y).text, markers[index % COUNT_OF(markers)]);
}

void series_draw_legend(struct buffer *out, const struct series *series, size_t index, enum line_style style,
                        int x, int y)
{
    enum { SAMPLE = LEGEND_KEY_WIDTH - 6, MIDDLE = SVG_BASELINE - 4 };
    begin_group(out, "legend", series, index);
    series_begin_line(out, index, style);
    buffer_printf(out, "M%d %dh%d\"/>\n", x, y + MIDDLE, SAMPLE);
    series_draw_marker(out, index, x + SAMPLE / 2.0, y + MIDDLE);
    buffer_printf(out, "<text " SVG_STRONG " x=\"%d\" y=\"%d\">", x + LEGEND_KEY_WIDTH, y + SVG_BASELINE);
    svg_append_text(out, series->name, SERIES_NAME_COLUMNS);
    buffer_append(out, SPAN("</text></g>\n"));
}

int series_legend_width(const struct series *series)
{
    double columns = fmin((double)svg_text_columns(series->name, SERIES_NAME_COLUMNS), SERIES_NAME_COLUMNS);
    return LEGEND_KEY_WIDTH + (int)ceil((columns + 3) * SVG_COLUMN_WIDTH);
}

void series_begin_tip(struct buffer *out, const struct series *series, double value, double x, double y)
{
    buffer_printf(out, "<circle cx=\"%s\" cy=\"%s\" r=\"6\" fill-opacity=\"0\"><title>", svg_length(x).text,
                  svg_length(y).text);
    svg_append_text(out, series->name, SERIES_NAME_COLUMNS);
    buffer_append_char(out, '\n');
    append_exact_value(out, series->unit, series->unit_name, value);
}

void series_end_tip(struct buffer *out)
{
    buffer_append(out, SPAN("</title></circle>\n"));
}

void append_axis_title(struct buffer *out, const struct unit *unit, struct span unit_name)
{
    svg_append_text(out, unit == &unit_plain && unit_name.size ? unit_name : span_of(unit->quantity),
                    UNIT_COLUMNS);
}

void append_exact_value(struct buffer *out, const struct unit *unit, struct span unit_name, double value)
{
    buffer_printf(out, "%s%s", exact_text(value).text, unit_name.size ? " " : "");
    svg_append_text(out, unit_name, UNIT_COLUMNS);
    if (unit_multiple_for(unit, value).size > 1)
        buffer_printf(out, " (%s)", rounded_text(unit, value).text);
}
