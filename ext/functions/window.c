/* ftrace_window(path, from_ts, to_ts): the path of a part of a trace. */
#include "parsers/base/window.h"

#include "ext/functions.h"
#include "ext/functions/call.h"

static int64_t clamp(int64_t ts, struct window bounds)
{
    return ts < bounds.from ? bounds.from : ts > bounds.to ? bounds.to : ts;
}

static void call_window(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    struct call call = {context, &window_function};
    struct window wanted = {INT64_MIN, INT64_MAX};
    struct span path;
    if (is_sql_null(values[0]) || !call_read_text(call, "path", values[0], SPAN(""), &path) ||
        (!is_sql_null(values[1]) && !call_read_duration(call, "from_ts", values[1], &wanted.from)) ||
        (!is_sql_null(values[2]) && !call_read_duration(call, "to_ts", values[2], &wanted.to)))
        return;
    if (wanted.from > wanted.to) {
        call_refuse(call, "the window", "ends before it starts");
        return;
    }
    /* A window of a window lies within it. */
    struct window outer = window_take(&path);
    struct buffer text = {0};
    buffer_append(&text, path);
    window_append(&text, (struct window){clamp(wanted.from, outer), clamp(wanted.to, outer)});
    call_return_text(call, &text);
}

const struct sql_function window_function = {
    .name = "ftrace_window",
    .arguments = "path, from_ts, to_ts",
    .description = "The path of the part of a trace from one time up to another, in nanoseconds on the "
                   "trace's own clock. NULL leaves that end open.",
    .min_arguments = 3,
    .max_arguments = 3,
    .flags = PURE_FUNCTION,
    .call = call_window,
};
