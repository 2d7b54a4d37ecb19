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
    uint64_t *weights; /* by name: zeros, and room to find the main name of a merged shape */
    struct job *job;
};

void svg_draw_slices(struct svg_canvas *canvas, const struct svg_track *track, int top);

#endif
