/* ftrace_plot: a panel for each unit, one under another on a shared axis of time. */
#include "ext/functions.h"
#include "ext/pictures/plot_line.h"

enum {
    MAX_PANELS = 4,
    SOLE_PANEL_HEIGHT = 300,
    PANEL_HEIGHT = 170,
    PANEL_GAP = 10,
    RIGHT_MARGIN = 24,
    MAX_TIPS = 2400
};

struct plot {
    struct panel panels[MAX_PANELS];
    size_t panel_count, series_count;
    struct time_axis axis;
};

static double peak_of(const struct series *series)
{
    return fmax(fabs(series->range.least), fabs(series->range.greatest));
}

static void add_panel(struct plot *plot, struct shown_series shown)
{
    plot->panels[plot->panel_count++].shown = shown;
    plot->series_count += shown.count;
    for (size_t i = 0; i < shown.count; i++) {
        const struct series *series = shown.items[i];
        plot->axis.start = series->start < plot->axis.start ? series->start : plot->axis.start;
        plot->axis.end = series->end > plot->axis.end ? series->end : plot->axis.end;
    }
}

static void choose_panels(struct plot *plot, struct buffer *notes, struct series *all, size_t count,
                          struct job *job)
{
    size_t first = 0;
    for (size_t end = 0; first < count && plot->panel_count < MAX_PANELS; first = end) {
        while (end < count && all[end].unit_name.at == all[first].unit_name.at)
            end++;
        add_panel(plot, choose_series(&all[first], end - first, peak_of, job));
    }
    if (first > plot->series_count)
        buffer_printf(notes, "Left out: %zu series with lower peaks.\n", first - plot->series_count);
    if (first < count)
        buffer_printf(notes, "Left out: %zu series in further units.\n", count - first);
}

/* Returns the height of the legend whose top is `top`, and draws it if there is an `out`. */
static int flow_legend(struct buffer *out, const struct panel *panel, int top)
{
    int x = panel->box.left, y = top;
    for (size_t i = 0; i < panel->shown.count; i++) {
        int width = series_legend_width(panel->shown.items[i]);
        if (x + width > SVG_WIDTH) {
            x = panel->box.left;
            y += SVG_LINE_HEIGHT;
        }
        if (out)
            series_draw_legend(out, panel->shown.items[i], i, LINE_SOLID, x, y);
        x += width;
    }
    return y - top + SVG_LINE_HEIGHT + PANEL_GAP;
}

/* Returns the bottom of the last panel. */
static int lay_out(struct plot *plot)
{
    bool sole = plot->panel_count == 1;
    size_t label_columns = 0;
    for (struct panel *panel = plot->panels; panel < plot->panels + plot->panel_count; panel++) {
        const struct unit *unit = panel->shown.items[0]->unit;
        bool logarithmic = unit == &unit_ns && range_spans_decades(panel->shown.range);
        panel->scale =
            (logarithmic ? scale_logarithmic : scale_linear)(panel->shown.range, unit, sole ? 8 : 6);
        size_t own = scale_label_columns(&panel->scale);
        label_columns = own > label_columns ? own : label_columns;
    }
    plot->axis.left = scale_box_left(label_columns);
    int bottom = 0;
    for (struct panel *panel = plot->panels; panel < plot->panels + plot->panel_count; panel++) {
        panel->box = (struct box){plot->axis.left, plot->axis.right};
        panel->box.top = bottom + PANEL_GAP + flow_legend(NULL, panel, 0);
        bottom = panel->box.bottom = panel->box.top + (sole ? SOLE_PANEL_HEIGHT : PANEL_HEIGHT);
    }
    return bottom;
}

static void draw_plot(struct svg_page *page, struct series *all, size_t count, struct job *job)
{
    struct plot plot = {.axis = {INT64_MAX, INT64_MIN, .right = SVG_WIDTH - RIGHT_MARGIN}};
    choose_panels(&plot, &page->notes, all, count, job);
    int bottom = lay_out(&plot);
    page->bottom = bottom + SCALE_BELOW_HEIGHT;
    svg_page_begin(page, series_dark_rules);

    struct buffer *out = &page->out, title = {0};
    svg_draw_axis(out, &plot.axis, bottom + SVG_LINE_HEIGHT, plot.panels->box.top, bottom + 4);
    draw_title_below(out, plot.panels[plot.panel_count - 1].box, SPAN("time"));
    int top = PANEL_GAP;
    for (const struct panel *panel = plot.panels; panel < plot.panels + plot.panel_count; panel++) {
        /* The axis's lines must not run through a legend. */
        if (panel > plot.panels)
            buffer_printf(out,
                          "<path class=\"page\" fill=\"#fff\" stroke-width=\"0\" d=\"M2 %dH%dV%dH2z\"/>\n",
                          top - PANEL_GAP + 1, SVG_WIDTH - 2, panel->box.top);
        flow_legend(out, panel, top);
        top = panel->box.bottom + PANEL_GAP;
    }
    for (const struct panel *panel = plot.panels; panel < plot.panels + plot.panel_count; panel++) {
        buffer_clear(&title);
        append_axis_title(&title, panel->shown.items[0]->unit, panel->shown.items[0]->unit_name);
        out->failed |= title.failed;
        scale_draw_beside(out, &panel->scale, panel->box, buffer_span(&title));
        for (size_t i = 0; i < panel->shown.count && job_continues(job); i++)
            plot_draw_line(out, panel, i, &plot.axis, MAX_TIPS / (int)plot.series_count, job);
    }
    buffer_free(&title);
    svg_page_end(page);
}

static void plot_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    series_add(
        (struct call){context, &plot_function},
        (struct series_row){values[0], values[1], values[2], count > 3 ? values[3] : NULL, "value", ""});
}

static void plot_finish(sqlite3_context *context)
{
    series_finish((struct call){context, &plot_function}, draw_plot);
}

const struct sql_function plot_function = {
    .name = "ftrace_plot",
    .arguments = "series, ts, value [, unit]",
    .description = "Aggregate: SVG with a step line over time for each series, and a panel for each unit.",
    .min_arguments = 3,
    .max_arguments = 4,
    .flags = PURE_FUNCTION,
    .step = plot_step,
    .finish = plot_finish,
};
