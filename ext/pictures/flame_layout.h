/* The frames of a flame graph: stacks that start alike share a frame, as wide as their weights together. */
#ifndef FTRACE_EXT_PICTURES_FLAME_LAYOUT_H
#define FTRACE_EXT_PICTURES_FLAME_LAYOUT_H

#include "ext/functions/call.h"

enum { FLAME_MAX_DEPTH = 160 };

struct weighted_stack {
    struct span text; /* frames joined by semicolons */
    double weight;
    double before; /* its earlier weight, in a comparison */
};

struct flame_frame {
    struct span name;
    double start, weight, self; /* `self` is of the stacks that end here */
    int depth;                  /* from 1 */
    double before;
    size_t merged; /* if not 0, it stands for this many narrow neighbours, and has no name */
};

struct flame_layout {
    VEC(struct flame_frame) frames;
    double total, before;
    double narrowest; /* the least weight that gets a frame */
    int depth;
    bool thinned;    /* some frames were too narrow */
    bool lowered;    /* the levels above `depth` had nothing as wide as a pixel */
    size_t too_deep; /* stacks whose innermost frames are past FLAME_MAX_DEPTH */
};

/* Lays out distinct stacks, of which some have weight, and reorders them. `pixel` is the weight that is that
 * wide. The caller frees the frames. */
bool flame_lay_out(struct flame_layout *layout, struct weighted_stack *stacks, size_t count, double pixel,
                   struct job *job);

#endif
