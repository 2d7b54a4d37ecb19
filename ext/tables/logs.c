#include "parsers/model/logs.h"

#include "ext/tables/common.h"

GETTER(get_priority, struct log_entry, id_key(row->priority))
GETTER(get_tag, struct log_entry, id_key(row->tag))
GETTER(get_message, struct log_entry, id_key(row->message))
GETTER(get_buffer, struct log_entry, id_key(row->buffer))

static const struct column columns[] = {
    ID_COLUMN,
    {"ts", "When it was written, in nanoseconds.", COLUMN_TIME, get_ts, .never_null = true},
    THREAD_COLUMNS,
    {"priority", "verbose, debug, info, warn, error or fatal.", COLUMN_STRING, get_priority},
    {"tag", "The part of the program that wrote it.", COLUMN_STRING, get_tag, SPREAD_MEDIUM},
    {"message", "The text.", COLUMN_STRING, get_message, SPREAD_NARROW},
    {"buffer", "Which log it is in, as main, system, events or crash.", COLUMN_STRING, get_buffer},
};

static void select_logs(struct view *view)
{
    select_row_set(view, &log_entries);
}

const struct table logs_table = {
    "logs", "One row for each entry of Android's logcat.", columns, COUNT_OF(columns), 0.01, select_logs};
