/* The axis of trace time. */
#ifndef FTRACE_EXT_PICTURES_SVG_AXIS_H
#define FTRACE_EXT_PICTURES_SVG_AXIS_H

#include "ext/pictures/svg_page.h"

struct time_axis {
    int64_t start, end;
    int left, right;
};

static inline double svg_x(const struct time_axis *axis, int64_t ts)
{
    uint64_t range = time_between(axis->start, axis->end);
    double part = range ? (double)time_between(axis->start, ts) / (double)range : 0.5;
    return axis->left + part * (axis->right - axis->left);
}

/* The time from which the ticks count, which is written at the left margin. */
struct time_text svg_axis_origin(const struct time_axis *axis);

/* The origin and the ticks' labels on `baseline`, and their lines from `top` to `bottom`. */
void svg_draw_axis(struct buffer *out, const struct time_axis *axis, int baseline, int top, int bottom);

#endif
