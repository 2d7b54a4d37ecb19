#include "ext/pictures/plot_line.h"

#include <stdlib.h>

enum { MARKER_SPACING = 150, MARKER_STAGGER = 37, NARROWEST_TIP = 4 };

/* What is kept of the points in a column of pixels. A line through these covers what one through all would.
 */
struct pixel_column {
    bool used;
    struct point lowest, highest, last;
};

struct line {
    struct buffer *out;
    const struct panel *panel;
    const struct time_axis *axis;
    size_t index;
    struct pixel_column *columns; /* by x */
};

static bool is_later(struct point a, struct point b)
{
    return a.ts != b.ts ? a.ts > b.ts : a.value > b.value;
}

/* Ties are settled by the points themselves, so that their order makes no difference. */
static void merge_columns(struct pixel_column *into, struct pixel_column other)
{
    if (!into->used) {
        *into = other;
        return;
    }
    if (other.lowest.value < into->lowest.value ||
        (other.lowest.value == into->lowest.value && other.lowest.ts < into->lowest.ts))
        into->lowest = other.lowest;
    if (other.highest.value > into->highest.value ||
        (other.highest.value == into->highest.value && other.highest.ts < into->highest.ts))
        into->highest = other.highest;
    if (is_later(other.last, into->last))
        into->last = other.last;
}

static int x_of(const struct line *line, struct point point)
{
    return (int)(svg_x(line->axis, point.ts) + 0.5);
}

static double y_of(const struct line *line, struct point point)
{
    struct box box = line->panel->box;
    return box.bottom - scale_part(&line->panel->scale, point.value) * (box.bottom - box.top);
}

static void draw_steps(const struct line *line)
{
    struct time_text at = {""}; /* the height of the pen */
    const struct series *series = line->panel->shown.items[line->index];
    bool dense = line->panel->shown.count > 1 && series->points.count > SVG_WIDTH;
    series_begin_line(line->out, line->index, dense ? LINE_DENSE : LINE_SOLID);
    for (int x = line->axis->left; x <= line->axis->right; x++) {
        const struct pixel_column *column = &line->columns[x];
        const struct point stops[] = {column->lowest, column->highest, column->last};
        for (size_t i = 0, moves = 0; column->used && i < COUNT_OF(stops); i++) {
            struct time_text y = svg_length(y_of(line, stops[i]));
            if (strcmp(y.text, at.text) == 0)
                continue;
            if (!*at.text)
                buffer_printf(line->out, "M%d %s", x, y.text);
            else if (moves)
                buffer_printf(line->out, "V%s", y.text);
            else
                buffer_printf(line->out, "H%dV%s", x, y.text);
            moves++;
            at = y;
        }
    }
    /* Nothing says that the last value lasts, so it goes on only faintly. */
    int end = x_of(line, (struct point){series->end});
    buffer_printf(line->out, "H%d\"/>\n", end);
    if (end < line->axis->right)
        buffer_printf(line->out, "<path stroke=\"currentColor\" stroke-dasharray=\"1 3\" d=\"M%d %sH%d\"/>\n",
                      end, at.text, line->axis->right);
}

/* Markers lie on real points. After the first, each series has them at other places than its neighbours. */
static void draw_markers(const struct line *line)
{
    int next = 0, stagger = (int)line->index * MARKER_STAGGER % MARKER_SPACING;
    for (int x = line->axis->left; x <= line->axis->right; x++) {
        if (!line->columns[x].used || x < next)
            continue;
        series_draw_marker(line->out, line->index, x, y_of(line, line->columns[x].highest));
        next = x + MARKER_SPACING - (next ? 0 : stagger);
    }
}

static void draw_tip(const struct line *line, struct point point)
{
    series_begin_tip(line->out, line->panel->shown.items[line->index], point.value, x_of(line, point),
                     y_of(line, point));
    buffer_printf(line->out, " at %s s", decimal_text(point.ts, SECOND_DECIMALS).text);
    series_end_tip(line->out);
}

/* The highest and the lowest point of every few columns. */
static void draw_tips(const struct line *line, int tips)
{
    int width = (int)fmax(2.0 * SVG_WIDTH / tips, NARROWEST_TIP);
    for (int first = line->axis->left; first <= line->axis->right; first += width) {
        struct pixel_column stretch = {0};
        for (int x = first; x < first + width && x <= line->axis->right; x++)
            if (line->columns[x].used)
                merge_columns(&stretch, line->columns[x]);
        if (stretch.used && stretch.lowest.value < stretch.highest.value)
            draw_tip(line, stretch.lowest);
        if (stretch.used)
            draw_tip(line, stretch.highest);
    }
}

void plot_draw_line(struct buffer *out, const struct panel *panel, size_t index, const struct time_axis *axis,
                    int tips, struct job *job)
{
    const struct series *series = panel->shown.items[index];
    struct line line = {out, panel, axis, index, calloc(SVG_WIDTH, sizeof *line.columns)};
    if (!line.columns) {
        job_no_memory(job);
        return;
    }
    for (size_t i = 0; i < series->points.count && job_continues_at(job, i); i++) {
        struct point point = series->points.items[i];
        merge_columns(&line.columns[x_of(&line, point)], (struct pixel_column){true, point, point, point});
    }
    series_begin(out, series, index);
    draw_steps(&line);
    draw_markers(&line);
    draw_tips(&line, tips);
    buffer_append(out, SPAN("</g>\n"));
    free(line.columns);
}
