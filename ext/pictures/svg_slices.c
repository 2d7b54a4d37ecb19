/* Draws a track's slices: bars with labels, diamonds for instants, and one bar for each merged group. */
#include "ext/pictures/svg_canvas.h"

enum { DIAMOND_RADIUS = 5 };

struct shape {
    int64_t ts, end;
    uint64_t busy; /* the sum of the slices' durations */
    size_t count;
    struct span name; /* the one with the most time */
    bool mixed;       /* there are other names too */
};

static struct shape shape_of(struct svg_canvas *canvas, const struct timeline_slice *slices, size_t count)
{
    struct shape shape = {.ts = slices->ts, .end = slices[count - 1].end, .count = count};
    for (size_t i = 0; i < count; i++) {
        uint64_t dur = time_between(slices[i].ts, slices[i].end);
        shape.busy += dur;
        shape.mixed |= slices[i].name != slices->name;
        canvas->weights[slices[i].name] += dur;
    }
    string_id chief = slices->name;
    for (size_t i = 1; i < count; i++)
        if (svg_outweighs(canvas, slices[i].name, chief))
            chief = slices[i].name;
    for (size_t i = 0; i < count; i++)
        canvas->weights[slices[i].name] = 0;
    shape.name = strings_text(canvas->names, chief);
    return shape;
}

static void write_title(struct buffer *out, const struct shape *shape)
{
    buffer_append(out, SPAN("<title>"));
    svg_append_text(out, shape->name, SVG_TITLE_COLUMNS);
    buffer_printf(out, "%s\n", shape->mixed ? " and others" : "");
    if (shape->count > 1)
        buffer_printf(out, "%zu slices, ", shape->count);
    buffer_printf(out, "%s at %s s</title>", duration_text(shape->busy).text,
                  decimal_text(shape->ts, SECOND_DECIMALS).text);
}

static void draw_bar(struct svg_canvas *canvas, const struct shape *shape, int y)
{
    double x = svg_x(&canvas->axis, shape->ts), width = svg_x(&canvas->axis, shape->end) - x;
    /* A hairline between wide neighbours tells them apart when they have one colour. */
    bool wide = shape->count == 1 && width >= 4;
    double drawn = wide ? width - 0.5 : fmax(width, 1);
    buffer_printf(&canvas->page.out, "<rect x=\"%s\" y=\"%d\" width=\"%s\" height=\"%d\" fill=\"%s\"",
                  svg_length(x).text, y, svg_length(drawn).text, SVG_BAR_HEIGHT, svg_colour_of(shape->name));
    if (wide) {
        buffer_append(&canvas->page.out, SPAN(" rx=\"2\""));
    } else if (shape->count > 1) {
        /* Paler where the slices fill less of the bar, so that load shows. */
        double filled = (double)shape->busy / (double)time_between(shape->ts, shape->end);
        buffer_printf(&canvas->page.out, " opacity=\"%s\"", decimal_text(5 + llround(5 * filled), 1).text);
    }
    buffer_append_char(&canvas->page.out, '>');
    write_title(&canvas->page.out, shape);
    buffer_append(&canvas->page.out, SPAN("</rect>\n"));
    if (shape->count == 1)
        svg_label_bar(&canvas->page.out, shape->name, duration_text(shape->busy).text, x, width, y);
}

static void draw_diamond(struct svg_canvas *canvas, const struct shape *shape, int y)
{
    enum { R = DIAMOND_RADIUS };
    buffer_printf(&canvas->page.out,
                  "<path class=\"instant\" d=\"M%s %dl%d %d %d %d %d %dz\" fill=\"%s\" stroke=\"#59636e\">",
                  svg_length(svg_x(&canvas->axis, shape->ts)).text, y + SVG_LANE_HEIGHT / 2 - R, R, R, -R, R,
                  -R, -R, svg_colour_of(shape->name));
    write_title(&canvas->page.out, shape);
    buffer_append(&canvas->page.out, SPAN("</path>\n"));
}

void svg_draw_slices(struct svg_canvas *canvas, const struct svg_track *track, int top)
{
    /* The narrower a shape, the later it is drawn, so that no neighbour hides it. */
    enum layer { WIDE, NARROW, INSTANT, LAYERS };
    for (enum layer layer = WIDE; layer < LAYERS; layer++) {
        for (size_t first = 0, size; first < track->rows.count && job_continues(canvas->job); first += size) {
            const struct timeline_slice *slices = &track->rows.slices[first];
            size = svg_shape_size(&canvas->layout, track, first);
            struct shape shape = shape_of(canvas, slices, size);
            if (layer != (!shape.busy ? INSTANT : shape.busy < canvas->layout.grain ? NARROW : WIDE))
                continue;
            int y = top + (int)slices->lane * SVG_LANE_HEIGHT;
            if (layer == INSTANT)
                draw_diamond(canvas, &shape, y);
            else
                draw_bar(canvas, &shape, y);
        }
    }
}
