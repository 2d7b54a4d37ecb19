/* What the parts of a timeline picture share. */
#ifndef FTRACE_EXT_PICTURES_SVG_CANVAS_H
#define FTRACE_EXT_PICTURES_SVG_CANVAS_H

#include "ext/pictures/svg_axis.h"
#include "ext/pictures/svg_layout.h"

struct svg_canvas {
    struct svg_page page;
    struct svg_layout layout;
    struct time_axis axis;
    const struct strings *names;
    uint64_t *weights; /* by name: zeros, and room to find the names with the most time */
    struct job *job;
};

enum { SVG_MAX_LEGEND_NAMES = 16 };

/* Compares two names by `weights`. Of equals, the one that sorts first wins. */
bool svg_outweighs(const struct svg_canvas *canvas, string_id name, string_id other);

/* Draws the legend, if one is needed, into `out`. It lies at the page's bottom, which it moves down. */
void svg_draw_legend(struct svg_canvas *canvas, struct buffer *out);

void svg_draw_slices(struct svg_canvas *canvas, const struct svg_track *track, int top);

#endif
