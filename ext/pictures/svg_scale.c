#include "ext/pictures/svg_scale.h"

enum { LABEL_GAP = 6, LABEL_DIGITS = 14, LOGARITHMIC_RATIO = 100 };

/* A narrower range than this is drawn as one value, which keeps every step far from underflow. */
#define SMALLEST_RANGE 1e-100

void range_include(struct value_range *range, struct value_range other)
{
    range->least = other.least < range->least ? other.least : range->least;
    range->greatest = other.greatest > range->greatest ? other.greatest : range->greatest;
    if (other.least_positive < range->least_positive)
        range->least_positive = other.least_positive;
}

bool range_spans_decades(struct value_range range)
{
    return range.least >= 0 && range.least_positive > SMALLEST_RANGE &&
           range.greatest >= LOGARITHMIC_RATIO * range.least_positive;
}

double scale_part(const struct scale *scale, double value)
{
    if (scale->logarithmic)
        value = value > 0 ? log2(value) : scale->low;
    return fmin(fmax((value - scale->low) / (scale->high - scale->low), 0), 1);
}

static void add_tick(struct scale *scale, double value, struct time_text label)
{
    if (scale->tick_count < SCALE_MAX_TICKS)
        scale->ticks[scale->tick_count++] = (struct tick){scale_part(scale, value), label};
}

/* The least of 1, 2, 5, 10 and so on, of `multiple`, that crosses `width` in `steps`. */
static double round_step(double width, struct multiple multiple, int steps)
{
    double least = width / multiple.size / steps, power = pow(10, floor(log10(least)));
    return multiple.size * power *
           (least <= power       ? 1
            : least <= 2 * power ? 2
            : least <= 5 * power ? 5
                                 : 10);
}

static struct scale linear_scale(double low, double high, const struct unit *unit, int steps,
                                 bool end_on_ticks)
{
    const double slack = 1e-9; /* of a step, for what division loses */
    struct multiple multiple = unit_multiple_for(unit, fmax(fabs(low), fabs(high)));
    double step = round_step(high - low, multiple, steps);
    double first = end_on_ticks ? floor(low / step + slack) : ceil(low / step - slack);
    double last = end_on_ticks ? ceil(high / step - slack) : floor(high / step + slack);
    struct scale scale = {.low = end_on_ticks ? first * step : low,
                          .high = end_on_ticks ? last * step : high};
    for (int i = 0; i <= (int)(last - first); i++) {
        double value = (first + i) * step;
        add_tick(&scale, value, multiple_text(multiple, value, LABEL_DIGITS));
    }
    return scale;
}

struct scale scale_between(double low, double high, const struct unit *unit, int steps)
{
    return linear_scale(low, high, unit, steps, false);
}

struct scale scale_linear(struct value_range range, const struct unit *unit, int steps)
{
    double low = range.least, high = range.greatest;
    /* Labels could not tell the ends of so narrow a range apart. */
    bool level = high - low <= fmax(fabs(low), fabs(high)) * 1e-11;
    if (low > 0 && (level || low < high / 2))
        low = 0;
    if (high < 0 && (level || high > low / 2))
        high = 0;
    return linear_scale(low, high - low < SMALLEST_RANGE ? low + 1 : high, unit, steps, true);
}

static struct time_text power_label(const struct unit *unit, double value)
{
    return multiple_text(unit_multiple_for(unit, value), value, 7);
}

struct scale scale_logarithmic(struct value_range range, const struct unit *unit, int steps)
{
    double base = unit == &unit_bytes ? 4 : 10, bits = log2(base);
    int first = (int)floor(log2(range.least_positive) / bits + 1e-9);
    int last = (int)ceil(log2(range.greatest) / bits - 1e-9);
    int stride = (last - first + steps - 1) / steps;
    /* The axis ends soon after the greatest value: at 2, 5 or 10 times a power. */
    double power = pow(base, last - 1), lead = range.greatest / power;
    double end = power * (lead <= 2 ? 2 : lead <= 5 && base == 10 ? 5 : base);

    struct scale scale = {true, first * bits, log2(end)};
    if (range.least == 0) {
        scale.low -= (scale.high - scale.low) / (steps + 2);
        add_tick(&scale, 0, (struct time_text){"0"});
    }
    for (int exponent = first; exponent <= last; exponent += stride) {
        static const double leads[] = {1, 2, 5};
        bool lesser_ticks = base == 10 && last - first <= steps * 2 / 3;
        for (size_t i = 0; i < (lesser_ticks ? COUNT_OF(leads) : 1); i++) {
            double value = leads[i] * pow(base, exponent);
            if (value <= end * (1 + 1e-9))
                add_tick(&scale, value,
                         i && last - first > steps / 2 - 1 ? (struct time_text){""}
                                                           : power_label(unit, value));
        }
    }
    return scale;
}

size_t scale_label_columns(const struct scale *scale)
{
    size_t columns = 0;
    for (size_t i = 0; i < scale->tick_count; i++) {
        size_t own = strlen(scale->ticks[i].label.text);
        columns = own > columns ? own : columns;
    }
    return columns;
}

int scale_box_left(size_t label_columns)
{
    return SVG_MARGIN + SVG_LINE_HEIGHT + LABEL_GAP + (int)ceil((double)label_columns * SVG_COLUMN_WIDTH);
}

static const char *line_opacity(const struct tick *tick)
{
    return *tick->label.text ? "" : " opacity=\".4\"";
}

static const char *title_suffix(const struct scale *scale)
{
    return scale && scale->logarithmic ? " (log scale)" : "";
}

static void title_below(struct buffer *out, const struct scale *scale, struct box box, struct span title)
{
    buffer_printf(out, "<text " SVG_QUIET " x=\"%d\" y=\"%d\" text-anchor=\"middle\">%.*s%s</text>\n",
                  (box.left + box.right) / 2, box.bottom + 2 * SVG_LINE_HEIGHT, (int)title.size, title.at,
                  title_suffix(scale));
}

void draw_title_below(struct buffer *out, struct box box, struct span title)
{
    title_below(out, NULL, box, title);
}

void scale_draw_below(struct buffer *out, const struct scale *scale, struct box box, struct span title)
{
    buffer_append(out, SPAN("<g " SVG_QUIET " text-anchor=\"middle\">\n"));
    double free_from = 0; /* where the next label may start */
    for (const struct tick *tick = scale->ticks; tick < scale->ticks + scale->tick_count; tick++) {
        double x = box.left + tick->part * (box.right - box.left);
        double half = (double)strlen(tick->label.text) * SVG_COLUMN_WIDTH / 2;
        buffer_printf(out, "<path " SVG_GRID "%s d=\"M%s %dV%d\"/>\n", line_opacity(tick), svg_length(x).text,
                      box.top, box.bottom + 4);
        if (half == 0 || x - half < free_from || x + half > SVG_WIDTH)
            continue;
        buffer_printf(out, "<text class=\"tick\" x=\"%s\" y=\"%d\">%s</text>\n", svg_length(x).text,
                      box.bottom + SVG_LINE_HEIGHT, tick->label.text);
        free_from = x + half + LABEL_GAP;
    }
    buffer_append(out, SPAN("</g>\n"));
    title_below(out, scale, box, title);
}

void scale_draw_beside(struct buffer *out, const struct scale *scale, struct box box, struct span title)
{
    buffer_append(out, SPAN("<g " SVG_QUIET " text-anchor=\"end\">\n"));
    for (const struct tick *tick = scale->ticks; tick < scale->ticks + scale->tick_count; tick++) {
        struct time_text y = svg_length(box.bottom - tick->part * (box.bottom - box.top));
        buffer_printf(out, "<path " SVG_GRID "%s d=\"M%d %sH%d\"/>\n", line_opacity(tick), box.left - 3,
                      y.text, box.right);
        if (*tick->label.text)
            buffer_printf(out, "<text class=\"level\" x=\"%d\" y=\"%s\" dy=\"4\">%s</text>\n",
                          box.left - LABEL_GAP, y.text, tick->label.text);
    }
    buffer_printf(
        out, "<text transform=\"translate(%d %d) rotate(-90)\" text-anchor=\"middle\">%.*s%s</text>\n</g>\n",
        SVG_MARGIN + 9, (box.top + box.bottom) / 2, (int)title.size, title.at, title_suffix(scale));
}
