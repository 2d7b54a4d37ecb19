#include "parsers/model/logs.h"

#include "ext/tables/common.h"

GETTER(get_priority, const struct log_entry *row, id_key(row->priority))
GETTER(get_tag, const struct log_entry *row, id_key(row->tag))
GETTER(get_message, const struct log_entry *row, id_key(row->message))
GETTER(get_buffer, const struct log_entry *row, id_key(row->buffer))

static const struct column columns[] = {
    ID_COLUMN,
    {"ts", "When it was written, in nanoseconds.", COLUMN_TIME, get_ts, .never_null = true},
    THREAD_COLUMNS,
    {"priority", "verbose, debug, info, warn, error or fatal.", COLUMN_STRING, get_priority},
    {"tag", "The part of the program that wrote it.", COLUMN_STRING, get_tag, SPREAD_MEDIUM},
    {"message", "The text.", COLUMN_STRING, get_message, SPREAD_NARROW},
    {"buffer", "Which log it is in, as main, system, events or crash.", COLUMN_STRING, get_buffer},
};

static void select_logs(struct contents *contents)
{
    select_row_set(contents, &log_entries);
}

const struct table logs_table = {
    .name = "logs",
    .description = "One row for each entry of Android's logcat.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .select_rows = select_logs,
};
