/* What every picture shares: its size, background, colours and the notes at its foot. Lengths are in pixels.
 */
#ifndef FTRACE_EXT_PICTURES_SVG_PAGE_H
#define FTRACE_EXT_PICTURES_SVG_PAGE_H

#include "ext/functions/time_text.h"
#include "ext/pictures/svg_text.h"

#include <math.h>

enum {
    SVG_WIDTH = 1000,
    SVG_MARGIN = 12,
    SVG_LINE_HEIGHT = 18,
    SVG_LANE_HEIGHT = 20,
    SVG_BAR_HEIGHT = 19,
    SVG_BASELINE = 14, /* of text, from the top of its lane */
    SVG_TITLE_COLUMNS = 120,
    SVG_MAX_SHAPES = 6000,
};

/* Of a 12-pixel monospaced font. The common ones are 0.55 to 0.602 em wide. */
#define SVG_COLUMN_WIDTH 7.25

/* Attributes of elements whose colour differs on a dark page. */
#define SVG_GRID "class=\"grid\" stroke=\"#d8dee4\""
#define SVG_QUIET "class=\"quiet\" fill=\"#59636e\""
#define SVG_STRONG "class=\"track\""

struct svg_page {
    struct buffer out;
    struct buffer notes; /* what the picture does not show: XML text, each note ended by a newline */
    int bottom;          /* of the drawing; the notes follow */
};

/* Call once `notes` and `bottom` are final. `dark_rules` is further CSS for a dark page. */
void svg_page_begin(struct svg_page *page, const char *dark_rules);

/* Writes the notes and frees them, leaving the picture in `out`. */
void svg_page_end(struct svg_page *page);

/* A whole picture that only says `note`. */
void svg_page_empty(struct svg_page *page, const char *note);

/* Writes a finished picture again, below a title. False, with nothing written, if it is not one of ours. */
bool svg_page_add_title(struct buffer *out, struct span picture, struct span title);

/* A name has one colour in every picture and on every machine. All are light enough for dark text. */
const char *svg_colour_of(struct span name);

/* How many columns of text a bar of this width holds. */
size_t svg_label_columns(double width);

/* Labels a bar whose top left is `x`, `y`: the name if enough of it fits, and `figure` if room is left. */
void svg_label_bar(struct buffer *out, struct span name, const char *figure, double x, double width, int y);

/* To a tenth of a pixel. */
static inline struct time_text svg_length(double pixels)
{
    return decimal_text(llround(pixels * 10), 1);
}

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
