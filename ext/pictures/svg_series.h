/* How a chart's series are told apart: by colour, and for those who cannot rely on it, by a marker's shape.
 */
#ifndef FTRACE_EXT_PICTURES_SVG_SERIES_H
#define FTRACE_EXT_PICTURES_SVG_SERIES_H

#include "ext/pictures/series.h"

enum { MAX_SHOWN_SERIES = 12, SERIES_NAME_COLUMNS = 40, LEGEND_KEY_WIDTH = 40 };

/* For svg_page_begin. */
extern const char series_dark_rules[];

/* The series of one pair of axes, in order of name. */
struct shown_series {
    struct series *items[MAX_SHOWN_SERIES];
    size_t count;
    struct value_range range;
};

/* Keeps those of `count` series that `merit` rates highest. */
struct shown_series choose_series(struct series *all, size_t count, double (*merit)(const struct series *),
                                  struct job *job);

/* Opens the group of the shown series at `index`, which gives its colour to what follows. */
void series_begin(struct buffer *out, const struct series *series, size_t index);

/* A dense line has more rows than pixels. It is thin and translucent, so that other series show through. */
enum line_style { LINE_SOLID, LINE_DASHED, LINE_DENSE };

/* Opens the series' line, up to the start of its path data. */
void series_begin_line(struct buffer *out, size_t index, enum line_style style);
void series_draw_marker(struct buffer *out, size_t index, double x, double y);

/* A sample of the line and the name, with their top left at `x`, `y`. */
void series_draw_legend(struct buffer *out, const struct series *series, size_t index, enum line_style style,
                        int x, int y);
int series_legend_width(const struct series *series);

/* Opens an unseen spot whose tooltip gives the name and the exact value. The caller may add to the text. */
void series_begin_tip(struct buffer *out, const struct series *series, double value, double x, double y);
void series_end_tip(struct buffer *out);

/* What an axis in this unit is called, as XML. */
void append_axis_title(struct buffer *out, const struct unit *unit, struct span unit_name);

/* "12345678 ns (12.3 ms)", as XML. */
void append_exact_value(struct buffer *out, const struct unit *unit, struct span unit_name, double value);

#endif
