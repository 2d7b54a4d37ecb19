/* ftrace_cdf: cumulative distributions, under a legend that is also a table of their percentiles. */
#include "ext/functions.h"
#include "ext/functions/quantile.h"
#include "ext/pictures/svg_series.h"
#include "parsers/base/bisect.h"
#include "parsers/base/merge_sort.h"

enum { HEIGHT = 300, GAP = 12, RIGHT_MARGIN = 36, FIGURE_WIDTH = 100 };

struct cdf {
    struct buffer *out;
    struct shown_series shown;
    struct scale scale;
    struct box box;
};

static double count_of(const struct series *series)
{
    return (double)series->points.count;
}

static int compare_values(const void *left, const void *right, const void *unused)
{
    const struct point *a = left, *b = right;
    (void)unused;
    return ORDER_OF(a->value, b->value);
}

static double percentile_of(const struct series *series, double p)
{
    struct position at = position_of(p, series->points.count);
    const struct point *low = &series->points.items[at.rank];
    return between_reals(low->value, low[at.fraction > 0].value, at);
}

static void draw_figure(const struct cdf *cdf, const char *attributes, int x, int y, const char *text)
{
    buffer_printf(cdf->out, "<text %s x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", attributes, x,
                  y + SVG_BASELINE, text);
}

static void draw_legend(const struct cdf *cdf)
{
    static const struct {
        const char *heading;
        double p;
    } figures[] = {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}};
    int widest = 0, y = GAP / 2;
    for (size_t i = 0; i < cdf->shown.count; i++) {
        int own = series_legend_width(cdf->shown.items[i]);
        widest = own > widest ? own : widest;
    }
    int count_x = cdf->box.left + widest + FIGURE_WIDTH / 2;
    draw_figure(cdf, SVG_QUIET, count_x, y, "count");
    for (int f = 0; f < (int)COUNT_OF(figures); f++)
        draw_figure(cdf, SVG_QUIET, count_x + (f + 1) * FIGURE_WIDTH, y, figures[f].heading);
    for (size_t i = 0; i < cdf->shown.count; i++) {
        const struct series *series = cdf->shown.items[i];
        y += SVG_LINE_HEIGHT;
        series_draw_legend(cdf->out, series, i, LINE_DASHED, cdf->box.left, y);
        draw_figure(cdf, SVG_STRONG, count_x, y, exact_text(count_of(series)).text);
        for (int f = 0; f < (int)COUNT_OF(figures); f++)
            draw_figure(cdf, SVG_STRONG, count_x + (f + 1) * FIGURE_WIDTH, y,
                        rounded_text(series->unit, percentile_of(series, figures[f].p)).text);
    }
}

static int x_of(const struct cdf *cdf, const struct series *series, size_t rank)
{
    double part = scale_part(&cdf->scale, series->points.items[rank].value);
    return cdf->box.left + (int)lround(part * (cdf->box.right - cdf->box.left));
}

static double y_of(const struct cdf *cdf, const struct series *series, size_t values_below)
{
    return cdf->box.bottom - (double)values_below / count_of(series) * (cdf->box.bottom - cdf->box.top);
}

/* How many values lie in the same column of pixels as the one at `rank`, or to its left. */
static size_t end_of_column(const struct cdf *cdf, const struct series *series, size_t rank)
{
    int x = x_of(cdf, series, rank);
    return BISECT(i, rank + 1, series->points.count, x_of(cdf, series, i) <= x);
}

/* A tooltip every few pixels along the line, and at its end. */
static void draw_tips(const struct cdf *cdf, const struct series *series)
{
    enum { SPACING = 6 };
    size_t count = series->points.count;
    double next = -INFINITY;
    for (size_t below = 0; below < count;) {
        below = end_of_column(cdf, series, below);
        double x = x_of(cdf, series, below - 1), y = y_of(cdf, series, below);
        if (x - y < next && below < count)
            continue;
        next = x - y + SPACING;
        series_begin_tip(cdf->out, series, series->points.items[below - 1].value, x, y);
        buffer_printf(cdf->out, " or less: %zu of %zu, %s%%", below, count,
                      decimal_text((int64_t)((uint64_t)below * 10000 / count), 2).text);
        series_end_tip(cdf->out);
    }
}

static void draw_curve(const struct cdf *cdf, size_t index)
{
    const struct series *series = cdf->shown.items[index];
    size_t count = series->points.count;
    series_begin(cdf->out, series, index);
    series_begin_line(cdf->out, index, LINE_DASHED);
    buffer_printf(cdf->out, "M%d %d", x_of(cdf, series, 0), cdf->box.bottom);
    for (size_t below = 0; below < count;) {
        below = end_of_column(cdf, series, below);
        buffer_printf(cdf->out, "H%dV%s", x_of(cdf, series, below - 1),
                      svg_length(y_of(cdf, series, below)).text);
    }
    buffer_append(cdf->out, SPAN("\"/>\n"));
    /* The last marker shows where the tail ends. */
    const size_t marked[] = {count / 2, count - 1 - count / 10, count - 1};
    for (size_t i = 0; i < COUNT_OF(marked); i++)
        series_draw_marker(cdf->out, index, x_of(cdf, series, marked[i]), y_of(cdf, series, marked[i] + 1));
    draw_tips(cdf, series);
    buffer_append(cdf->out, SPAN("</g>\n"));
}

static void draw_axes(const struct cdf *cdf)
{
    static const struct scale shares = {
        .tick_count = 6,
        .ticks =
            {{0, {"0%"}}, {0.25, {"25%"}}, {0.5, {"50%"}}, {0.75, {"75%"}}, {0.9, {"90%"}}, {1, {"100%"}}},
    };
    struct buffer title = {0};
    append_axis_title(&title, cdf->shown.items[0]->unit, cdf->shown.items[0]->unit_name);
    scale_draw_below(cdf->out, &cdf->scale, cdf->box, buffer_span(&title));
    scale_draw_beside(cdf->out, &shares, cdf->box, SPAN("share of values at or below"));
    cdf->out->failed |= title.failed;
    buffer_free(&title);
}

static void draw_cdf(struct svg_page *page, struct series *all, size_t count, struct job *job)
{
    struct cdf cdf = {&page->out, choose_series(all, count, count_of, job)};
    for (size_t i = 0; i < cdf.shown.count; i++) {
        struct series *series = cdf.shown.items[i];
        if (!merge_sort(series->points.items, series->points.count,
                        (struct ordering){sizeof(struct point), compare_values}, job))
            return;
    }
    cdf.scale = (range_spans_decades(cdf.shown.range) ? scale_logarithmic : scale_linear)(cdf.shown.range,
                                                                                          all->unit, 10);
    int top = GAP + (int)(cdf.shown.count + 1) * SVG_LINE_HEIGHT + GAP;
    cdf.box = (struct box){scale_box_left(strlen("100%")), SVG_WIDTH - RIGHT_MARGIN, top, top + HEIGHT};
    if (cdf.shown.count < count)
        buffer_printf(&page->notes, "Left out: %zu series with fewer values.\n", count - cdf.shown.count);
    page->bottom = cdf.box.bottom + SCALE_BELOW_HEIGHT;

    svg_page_begin(page, series_dark_rules);
    draw_legend(&cdf);
    draw_axes(&cdf);
    for (size_t i = 0; i < cdf.shown.count; i++)
        draw_curve(&cdf, i);
    svg_page_end(page);
}

static void cdf_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct call call = {context, &cdf_function};
    struct series_set *set = series_add(
        call, (struct series_row){values[0], NULL, values[1], count > 2 ? values[2] : NULL, "x", "ns"});
    if (set && set->all.count &&
        set->all.items[set->all.count - 1].unit_name.at != set->all.items->unit_name.at)
        set->failed = !call_refuse(call, "unit", "must be the same for every row of a group");
}

static void cdf_finish(sqlite3_context *context)
{
    series_finish((struct call){context, &cdf_function}, draw_cdf);
}

const struct sql_function cdf_function = {
    .name = "ftrace_cdf",
    .arguments = "series, x [, unit]",
    .description = "Aggregate: SVG with the cumulative distribution of each series. unit is 'ns' by default.",
    .min_arguments = 2,
    .max_arguments = 3,
    .flags = PURE_FUNCTION,
    .step = cdf_step,
    .finish = cdf_finish,
};
