#include "ext/functions.h"
#include "ext/functions/call.h"
#include "ext/functions/time_text.h"

#include <math.h>

static void duration(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct call call = {context, &duration_function};
    int64_t ns;
    (void)count;
    if (is_sql_null(values[0]) || !call_read_duration(call, "ns", values[0], &ns))
        return;
    /* From 1 us up the fraction cannot matter, and rounding it would round twice. */
    if (magnitude_of(ns) < 1000)
        ns = llround(sqlite3_value_double(values[0]));

    struct buffer text = {0};
    buffer_printf(&text, "%s%s", ns < 0 ? "-" : "", duration_text(magnitude_of(ns)).text);
    call_return_text(call, &text);
}

const struct sql_function duration_function = {
    .name = "ftrace_duration",
    .arguments = "ns",
    .description = "Nanoseconds as text with three significant digits, such as 12.3 ms.",
    .min_arguments = 1,
    .max_arguments = 1,
    .flags = PURE_FUNCTION,
    .call = duration,
};
