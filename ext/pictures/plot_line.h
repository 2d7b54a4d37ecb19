/* One series of a plot as a step line, thinned to what each column of pixels can show. */
#ifndef FTRACE_EXT_PICTURES_PLOT_LINE_H
#define FTRACE_EXT_PICTURES_PLOT_LINE_H

#include "ext/pictures/svg_axis.h"
#include "ext/pictures/svg_series.h"

struct panel {
    struct shown_series shown;
    struct scale scale;
    struct box box;
};

/* Draws the panel's series at `index`, with about `tips` tooltips at most. */
void plot_draw_line(struct buffer *out, const struct panel *panel, size_t index, const struct time_axis *axis,
                    int tips, struct job *job);

#endif
