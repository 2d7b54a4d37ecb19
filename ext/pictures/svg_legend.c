/* A timeline's legend: the colours of the names that do not fit in their bars. */
#include "ext/pictures/svg_canvas.h"

enum { KEY_SIZE = 10, KEY_WIDTH = 16, NAME_COLUMNS = 40, GAP = 18 };

/* Adds to each name's weight its time in bars that are too narrow for it. An instant counts as 1 ns. */
static void weigh_names(struct svg_canvas *canvas, const struct timeline_track *track)
{
    for (size_t i = 0; i < track->count && job_continues_at(canvas->job, i); i++) {
        const struct timeline_slice *slice = &track->slices[i];
        size_t room = svg_label_columns(svg_x(&canvas->axis, slice->end) - svg_x(&canvas->axis, slice->ts));
        if (svg_text_columns(strings_text(canvas->names, slice->name), room) > room)
            canvas->weights[slice->name] += time_between(slice->ts, slice->end) + 1;
    }
}

/* Takes the name with the most weight, or NO_STRING if none is left. */
static string_id take_heaviest(struct svg_canvas *canvas)
{
    string_id heaviest = NO_STRING;
    for (string_id name = 1; name <= canvas->names->texts.count; name++)
        if (canvas->weights[name] && svg_outweighs(canvas, name, heaviest))
            heaviest = name;
    canvas->weights[heaviest] = 0;
    return heaviest;
}

bool svg_outweighs(const struct svg_canvas *canvas, string_id name, string_id other)
{
    if (canvas->weights[name] != canvas->weights[other])
        return canvas->weights[name] > canvas->weights[other];
    return name != other &&
           span_compare(strings_text(canvas->names, name), strings_text(canvas->names, other)) < 0;
}

void svg_draw_legend(struct svg_canvas *canvas, struct buffer *out)
{
    for (size_t i = 0; i < canvas->layout.track_count; i++)
        weigh_names(canvas, &canvas->layout.tracks[i].rows);

    int x = SVG_WIDTH, *bottom = &canvas->page.bottom;
    string_id id;
    for (size_t shown = 0; shown < SVG_MAX_LEGEND_NAMES && (id = take_heaviest(canvas)); shown++) {
        struct span name = strings_text(canvas->names, id);
        double columns = fmin((double)svg_text_columns(name, NAME_COLUMNS), NAME_COLUMNS);
        int width = KEY_WIDTH + (int)ceil(columns * SVG_COLUMN_WIDTH);
        if (x + width > SVG_WIDTH - SVG_MARGIN) {
            x = SVG_MARGIN;
            *bottom += SVG_LANE_HEIGHT;
        }
        buffer_printf(out,
                      "<g class=\"legend\"><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"2\" "
                      "fill=\"%s\"/><text " SVG_QUIET " x=\"%d\" y=\"%d\">",
                      x, *bottom - KEY_SIZE, KEY_SIZE, KEY_SIZE, svg_colour_of(name), x + KEY_WIDTH,
                      *bottom - 1);
        svg_append_text(out, name, NAME_COLUMNS);
        buffer_append(out, SPAN("</text></g>\n"));
        x += width + GAP;
    }

    size_t left_out = 0;
    for (string_id name = 1; name <= canvas->names->texts.count; name++) {
        left_out += canvas->weights[name] != 0;
        canvas->weights[name] = 0;
    }
    if (left_out)
        buffer_printf(&canvas->page.notes, "Left out of the legend: %zu name%s with less time.\n", left_out,
                      plural(left_out));
}
