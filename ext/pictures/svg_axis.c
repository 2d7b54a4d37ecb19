/* Ticks fall on round times of the trace's clock. Their shared leading digits are written once, as an origin.
 */
#include "ext/pictures/svg_axis.h"
#include "parsers/base/number.h"

enum { MAX_STEPS = 10, LABEL_GAP = 6 };

struct ticks {
    int64_t step, origin;
    struct time_unit unit; /* of the labels */
    int decimals;
    int64_t last_digit; /* what a label's last digit is worth */
};

/* The least of 1, 2, 5, 10, 20 and so on that crosses the range in MAX_STEPS. */
static int64_t round_step(uint64_t range)
{
    static const int64_t multiples[] = {1, 2, 5};
    uint64_t least = range / MAX_STEPS + (range % MAX_STEPS != 0);
    for (int64_t power = 1;; power *= 10)
        for (size_t i = 0; i < COUNT_OF(multiples); i++)
            if ((uint64_t)(power * multiples[i]) >= least)
                return power * multiples[i];
}

static struct ticks ticks_of(const struct time_axis *axis)
{
    struct ticks ticks = {.step = round_step(time_between(axis->start, axis->end))};
    /* The largest unit that needs at most three decimals, so that labels read like the trace: 12.65 s. */
    ticks.unit = time_unit_for((uint64_t)(ticks.step < NS_PER_SECOND ? ticks.step * 1000 : ticks.step));
    for (ticks.last_digit = (int64_t)ticks.unit.ns; ticks.step % ticks.last_digit; ticks.last_digit /= 10)
        ticks.decimals++;
    int64_t nearest_zero = axis->start > 0 ? axis->start : axis->end < 0 ? axis->end : 0;
    ticks.origin = nearest_zero - nearest_zero % (1000 * (int64_t)ticks.unit.ns);
    return ticks;
}

struct time_text svg_axis_origin(const struct time_axis *axis)
{
    struct time_text origin = decimal_text(ticks_of(axis).origin, SECOND_DECIMALS);
    memcpy(origin.text + strlen(origin.text), " s +", sizeof " s +");
    return origin;
}

void svg_draw_axis(struct buffer *out, const struct time_axis *axis, int baseline, int top, int bottom)
{
    struct ticks ticks = ticks_of(axis);
    buffer_append(out, SPAN("<g " SVG_QUIET ">\n"));
    double free_from = 0; /* where the next label may start */
    if (ticks.origin) {
        struct time_text origin = svg_axis_origin(axis);
        buffer_printf(out, "<text class=\"origin\" x=\"%d\" y=\"%d\">%s</text>\n", SVG_MARGIN, baseline,
                      origin.text);
        free_from = SVG_MARGIN + (double)strlen(origin.text) * SVG_COLUMN_WIDTH + LABEL_GAP;
    }
    int64_t first = axis->start / ticks.step + (axis->start % ticks.step > 0);
    int64_t last = axis->end / ticks.step - (axis->end % ticks.step < 0);
    for (int64_t i = 0; i <= last - first; i++) {
        int64_t ts = (first + i) * ticks.step;
        struct time_text number = fixed_point_text((ts - ticks.origin) / ticks.last_digit, ticks.decimals);
        double x = svg_x(axis, ts);
        double half = (double)(strlen(number.text) + 1 + strlen(ticks.unit.name)) * SVG_COLUMN_WIDTH / 2;
        if (x - half < free_from || x + half > SVG_WIDTH)
            continue;
        buffer_printf(out, "<path " SVG_GRID " d=\"M%s %dV%d\"/>\n", svg_length(x).text, top, bottom);
        buffer_printf(out, "<text class=\"tick\" x=\"%s\" y=\"%d\" text-anchor=\"middle\">%s %s</text>\n",
                      svg_length(x).text, baseline, number.text, ticks.unit.name);
        free_from = x + half + LABEL_GAP;
    }
    buffer_append(out, SPAN("</g>\n"));
}
