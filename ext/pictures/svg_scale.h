/* An axis of values: linear or logarithmic, with ticks at round numbers of a unit that suits. */
#ifndef FTRACE_EXT_PICTURES_SVG_SCALE_H
#define FTRACE_EXT_PICTURES_SVG_SCALE_H

#include "ext/functions/unit.h"
#include "ext/pictures/svg_page.h"

enum { SCALE_MAX_TICKS = 24 };

struct value_range {
    double least, greatest;
    double least_positive; /* INFINITY if there is none */
};

#define EMPTY_RANGE ((struct value_range){INFINITY, -INFINITY, INFINITY})

struct scale {
    bool logarithmic;
    double low, high; /* the values at the two ends, or their logarithms to base 2 */
    size_t tick_count;
    struct tick {
        double part;
        struct time_text label; /* empty for a lesser tick */
    } ticks[SCALE_MAX_TICKS];
};

void range_include(struct value_range *range, struct value_range other);

/* Whether nothing is negative, and the greatest value is some decades above the least positive one. */
bool range_spans_decades(struct value_range range);

/* These have at most about `steps` steps between labels; `steps` is from 4 to 10. */

/* From `low` to `high` exactly, which is greater. */
struct scale scale_between(double low, double high, const struct unit *unit, int steps);

/* Ends on ticks, and starts from zero unless that would flatten the values. */
struct scale scale_linear(struct value_range range, const struct unit *unit, int steps);

/* Zero, if the range has it, gets a place of its own at the low end. */
struct scale scale_logarithmic(struct value_range range, const struct unit *unit, int steps);

/* How far along the scale a value lies, from 0 to 1. */
double scale_part(const struct scale *scale, double value);

size_t scale_label_columns(const struct scale *scale);

struct box {
    int left, right, top, bottom;
};

/* The ticks' lines across `box`, their labels under it or to its left, and the axis's title, which is XML. */
enum { SCALE_BELOW_HEIGHT = 2 * SVG_LINE_HEIGHT + 2 };
void scale_draw_below(struct buffer *out, const struct scale *scale, struct box box, struct span title);
void scale_draw_beside(struct buffer *out, const struct scale *scale, struct box box, struct span title);

/* The title alone, under a line of labels. */
void draw_title_below(struct buffer *out, struct box box, struct span title);

/* Where a box can start, to the right of a title and labels this wide. */
int scale_box_left(size_t label_columns);

#endif
