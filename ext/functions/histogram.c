#include "ext/functions.h"
#include "ext/functions/call.h"
#include "ext/functions/unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* With its bounds and count, a line stays within the 60 columns at which the shell's box mode wraps. */
enum { ZERO = 64, BUCKETS = 2 * ZERO, LONGEST_BAR = 30 };

/* Bucket ZERO + N holds what has N bits. The buckets below ZERO mirror those for negative values. */
struct histogram {
    int64_t counts[BUCKETS];
    const struct unit *unit; /* NULL until a row is counted */
};

static int bits_of(int64_t value)
{
    return value ? 64 - __builtin_clzll((uint64_t)value) : 0;
}

static struct time_text bucket_start(const struct unit *unit, int bucket)
{
    uint64_t magnitude =
        bucket == ZERO ? 0 : UINT64_C(1) << ((bucket < ZERO ? ZERO - bucket : bucket - ZERO) - 1);
    if (unit == &unit_ns)
        return duration_text(magnitude);
    if (unit == &unit_bytes)
        return rounded_text(unit, (double)magnitude);
    struct time_text start;
    snprintf(start.text, sizeof start.text, "%s%" PRIu64, bucket < ZERO ? "-" : "", magnitude);
    return start;
}

static bool read_unit(struct call call, sqlite3_value *value, const struct unit **unit)
{
    struct span name;
    if (!call_read_text(call, "unit", value, SPAN(""), &name))
        return false;
    *unit = unit_named(name);
    return *unit == &unit_ns || *unit == &unit_bytes || !name.size ||
           call_refuse(call, "unit", "must be 'ns', 'bytes' or ''");
}

static bool count_value(struct call call, sqlite3_value *x, const struct unit *unit)
{
    const char *argument = unit == &unit_ns ? "ns" : "x";
    int64_t value;
    if (!call_read_duration(call, argument, x, &value))
        return false;
    if (sqlite3_value_double(x) < 0 && unit != &unit_plain)
        return call_refuse(call, argument, "must not be negative, unless the unit is ''");
    value -= sqlite3_value_double(x) < (double)value; /* a negative fraction rounds down too */

    struct histogram *histogram = sqlite3_aggregate_context(call.context, sizeof *histogram);
    if (!histogram)
        return call_out_of_memory(call);
    if (histogram->unit && histogram->unit != unit)
        return call_refuse(call, "unit", "must be the same for every row of a group");
    histogram->unit = unit;
    histogram->counts[value < 0 ? ZERO - 1 - bits_of(~value) : ZERO + bits_of(value)]++;
    return true;
}

static void histogram_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct call call = {context, &histogram_function};
    const struct unit *unit = &unit_ns;
    if ((count == 1 || read_unit(call, values[1], &unit)) && !is_sql_null(values[0]))
        count_value(call, values[0], unit);
}

static int widest(int width, struct time_text text)
{
    int own = (int)strlen(text.text);
    return own > width ? own : width;
}

static void histogram_finish(sqlite3_context *context)
{
    const struct histogram *histogram = sqlite3_aggregate_context(context, 0);
    if (!histogram || !histogram->unit)
        return;
    int first = 0, last = BUCKETS - 1, bound_width = 0;
    while (!histogram->counts[first])
        first++;
    while (!histogram->counts[last])
        last--;
    int64_t most = 0;
    for (int bucket = first; bucket <= last; bucket++)
        if (histogram->counts[bucket] > most)
            most = histogram->counts[bucket];
    for (int bucket = first; bucket <= last + 1; bucket++)
        bound_width = widest(bound_width, bucket_start(histogram->unit, bucket));
    int count_width = widest(0, decimal_text(most, 0));

    struct buffer chart = {0};
    for (int bucket = first; bucket <= last; bucket++) {
        int64_t count = histogram->counts[bucket];
        buffer_printf(&chart, "%s[%*s, %*s) %*" PRId64 "%s", bucket == first ? "" : "\n", bound_width,
                      bucket_start(histogram->unit, bucket).text, bound_width,
                      bucket_start(histogram->unit, bucket + 1).text, count_width, count, count ? " " : "");
        /* Rounded up, so that a lone outlier shows. */
        for (int bar = (int)ceil((double)count * LONGEST_BAR / (double)most); bar > 0; bar--)
            buffer_append_char(&chart, '#');
    }
    call_return_text((struct call){context, &histogram_function}, &chart);
}

const struct sql_function histogram_function = {
    .name = "ftrace_histogram",
    .arguments = "x [, unit]",
    .description =
        "Aggregate: a bar chart as text, a line for each power of two. unit is 'ns', 'bytes' or ''.",
    .min_arguments = 1,
    .max_arguments = 2,
    .flags = PURE_FUNCTION,
    .step = histogram_step,
    .finish = histogram_finish,
};
