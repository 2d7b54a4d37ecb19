/* What a picture shows: which tracks, each slice's lane, and which slices are too short to draw apart. */
#ifndef FTRACE_EXT_PICTURES_SVG_LAYOUT_H
#define FTRACE_EXT_PICTURES_SVG_LAYOUT_H

#include "ext/pictures/svg_page.h"
#include "ext/pictures/timeline.h"

enum { SVG_MAX_TRACKS = 64, SVG_MAX_LANES = 24 };

struct svg_track {
    struct timeline_track rows; /* those that are shown, by lane and then by time */
    size_t lanes;
};

struct svg_layout {
    struct svg_track tracks[SVG_MAX_TRACKS];
    size_t track_count;
    int64_t start, end;
    uint64_t grain; /* shorter slices of a lane are one shape if they start in the same stretch this long */
    bool merged;
    size_t hidden_tracks, slices_of_hidden_tracks, slices_too_deep;
};

/* Chooses the tracks and their lanes. Reorders the timeline's slices. */
bool svg_lay_out(struct svg_layout *layout, const struct timeline *timeline, struct job *job);

/* Sets the grain to one of `pixels`, or as many more as keep the picture within SVG_MAX_SHAPES. */
bool svg_choose_grain(struct svg_layout *layout, unsigned pixels, struct job *job);

/* How many of the track's slices, from `first` on, make one shape. */
size_t svg_shape_size(const struct svg_layout *layout, const struct svg_track *track, size_t first);

#endif
