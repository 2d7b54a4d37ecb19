#include "ext/functions.h"
#include "ext/functions/call.h"
#include "parsers/base/utf8.h"

static void assert_condition(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct call call = {context, &assert_function};
    bool unknown = is_sql_null(values[0]);
    (void)count;
    if (!unknown && sqlite3_value_double(values[0]) != 0) {
        sqlite3_result_int(context, 1);
        return;
    }
    /* A message that quotes a NULL figure is itself NULL. */
    if (is_sql_null(values[1])) {
        call_refuse(call, "the condition is", unknown ? "NULL" : "false");
        return;
    }
    const char *text = (const char *)sqlite3_value_text(values[1]);
    struct buffer message = {0};
    if (text)
        utf8_append_repaired(&message, (struct span){text, (size_t)sqlite3_value_bytes(values[1])});
    if (text && !message.failed)
        sqlite3_result_error(context, buffer_span(&message).at, (int)message.size);
    else
        call_out_of_memory(call);
    buffer_free(&message);
}

const struct sql_function assert_function = {
    .name = "ftrace_assert",
    .arguments = "condition, message",
    .description = "1 if the condition is true; an SQL error with the message if it is false or NULL.",
    .min_arguments = 2,
    .max_arguments = 2,
    /* Not deterministic, lest SQLite evaluate it ahead of the rows that it guards. */
    .flags = SQLITE_INNOCUOUS,
    .call = assert_condition,
};
