/* ftrace_svg: the tracks of a timeline, with their names and notes. */
#include "ext/functions.h"
#include "ext/pictures/svg_canvas.h"

#include <stdlib.h>

enum { TRACK_PADDING = 5, MAX_TRACK_NAME_COLUMNS = 30, AXIS_HEIGHT = 30 };

static int track_height(const struct svg_track *track)
{
    return (int)track->lanes * SVG_LANE_HEIGHT + 2 * TRACK_PADDING;
}

/* Where the time axis can start, to the right of its origin and of the tracks' names. */
static int axis_left(const struct svg_layout *layout, const struct time_axis *axis)
{
    size_t columns = strlen(svg_axis_origin(axis).text);
    for (size_t i = 0; i < layout->track_count; i++) {
        size_t own = svg_text_columns(layout->tracks[i].rows.name, MAX_TRACK_NAME_COLUMNS);
        columns = own > columns ? own : columns;
    }
    return 2 * SVG_MARGIN + (int)ceil(fmin((double)columns, MAX_TRACK_NAME_COLUMNS) * SVG_COLUMN_WIDTH);
}

static void draw_bands(struct svg_canvas *canvas)
{
    int top = AXIS_HEIGHT;
    for (size_t i = 0; i < canvas->layout.track_count; i++) {
        int height = track_height(&canvas->layout.tracks[i]);
        if (i % 2 == 0)
            buffer_printf(&canvas->page.out, "<path class=\"band\" fill=\"#f3f5f8\" d=\"M1 %dH%dv%dH1z\"/>\n",
                          top, SVG_WIDTH - 1, height);
        top += height;
    }
}

static void draw_tracks(struct svg_canvas *canvas)
{
    struct buffer *out = &canvas->page.out;
    int top = AXIS_HEIGHT + TRACK_PADDING;
    for (size_t i = 0; i < canvas->layout.track_count; i++) {
        const struct svg_track *track = &canvas->layout.tracks[i];
        buffer_append(out, SPAN("<g><title>"));
        svg_append_text(out, track->rows.name, SVG_TITLE_COLUMNS);
        buffer_printf(out, "</title><text " SVG_STRONG " x=\"%d\" y=\"%d\">", SVG_MARGIN, top + SVG_BASELINE);
        svg_append_text(out, track->rows.name, MAX_TRACK_NAME_COLUMNS);
        buffer_append(out, SPAN("</text></g>\n<g class=\"slices\">\n"));
        svg_draw_slices(canvas, track, top);
        buffer_append(out, SPAN("</g>\n"));
        top += track_height(track);
    }
}

/* Says what the picture does not show, one line for each thing. */
static void write_notes(struct buffer *notes, const struct svg_layout *layout)
{
    if (layout->merged)
        buffer_printf(notes, "Neighbouring slices shorter than %s are merged.\n",
                      duration_text(layout->grain).text);
    if (layout->hidden_tracks)
        buffer_printf(notes, "Left out: %zu less busy track%s with %zu slice%s.\n", layout->hidden_tracks,
                      plural(layout->hidden_tracks), layout->slices_of_hidden_tracks,
                      plural(layout->slices_of_hidden_tracks));
    if (layout->slices_too_deep)
        buffer_printf(notes, "Left out: %zu slice%s stacked more than %d deep.\n", layout->slices_too_deep,
                      plural(layout->slices_too_deep), SVG_MAX_LANES);
}

static void draw_picture(struct svg_canvas *canvas)
{
    struct svg_page *page = &canvas->page;
    page->bottom = AXIS_HEIGHT;
    for (size_t i = 0; i < canvas->layout.track_count; i++)
        page->bottom += track_height(&canvas->layout.tracks[i]);
    int tracks_bottom = page->bottom;
    struct buffer legend = {0};
    write_notes(&page->notes, &canvas->layout);
    svg_draw_legend(canvas, &legend);
    svg_page_begin(page, "");
    draw_bands(canvas);
    svg_draw_axis(&page->out, &canvas->axis, AXIS_HEIGHT - 10, AXIS_HEIGHT - 5, tracks_bottom);
    draw_tracks(canvas);
    buffer_append(&page->out, buffer_span(&legend));
    page->out.failed |= legend.failed;
    buffer_free(&legend);
    svg_page_end(page);
}

static bool lay_out(struct svg_canvas *canvas, const struct timeline *timeline)
{
    struct time_axis *axis = &canvas->axis;
    if (!svg_lay_out(&canvas->layout, timeline, canvas->job))
        return false;
    *axis = (struct time_axis){canvas->layout.start, canvas->layout.end, .right = SVG_WIDTH - SVG_MARGIN};
    axis->left = axis_left(&canvas->layout, axis);
    return svg_choose_grain(&canvas->layout, (unsigned)(axis->right - axis->left), canvas->job);
}

static void return_picture(struct call call, const struct timeline *timeline, struct job *job)
{
    struct svg_canvas canvas = {.names = &timeline->texts, .job = job};
    canvas.weights = calloc(timeline->texts.texts.count + 1, sizeof *canvas.weights);
    if (!canvas.weights)
        job_no_memory(job);
    else if (!timeline->tracks.count)
        svg_page_empty(&canvas.page, "No slices.");
    else if (lay_out(&canvas, timeline))
        draw_picture(&canvas);
    call_return_work(call, job, &canvas.page.out);
    free(canvas.weights);
}

static void svg_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct call call = {context, &svg_function};
    struct timeline *timeline = sqlite3_aggregate_context(context, sizeof *timeline);
    if (timeline)
        timeline_add(timeline, call, count, values);
    else
        call_out_of_memory(call);
}

static void svg_finish(sqlite3_context *context)
{
    timeline_finish(sqlite3_aggregate_context(context, 0), (struct call){context, &svg_function},
                    return_picture);
}

const struct sql_function svg_function = {
    .name = "ftrace_svg",
    .arguments = "track, ts, dur, name",
    .description = "Aggregate: the rows as a timeline in SVG, with overlapping slices stacked.",
    .min_arguments = 4,
    .max_arguments = 4,
    .flags = PURE_FUNCTION,
    .step = svg_step,
    .finish = svg_finish,
};
