/* ftrace_title: the same picture, below a line of text. */
#include "ext/functions.h"
#include "ext/functions/call.h"
#include "ext/pictures/svg_page.h"

static void title(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct call call = {context, &title_function};
    (void)count;
    if (is_sql_null(values[0]) || is_sql_null(values[1])) {
        sqlite3_result_value(context, values[0]);
        return;
    }
    struct strings repaired = {0};
    struct buffer out = {0};
    struct span picture;
    string_id text;
    if (call_read_text(call, "svg", values[0], SPAN(""), &picture) &&
        call_read_label(call, "text", values[1], SPAN(""), &repaired, &text)) {
        if (svg_page_add_title(&out, picture, strings_text(&repaired, text)))
            call_return_text(call, &out);
        else
            call_refuse(call, "svg", "must be one of our pictures, such as ftrace_svg draws");
    }
    strings_free(&repaired);
}

const struct sql_function title_function = {
    .name = "ftrace_title",
    .arguments = "svg, text",
    .description = "One of our pictures, with this title above it.",
    .min_arguments = 2,
    .max_arguments = 2,
    .flags = PURE_FUNCTION,
    .call = title,
};
