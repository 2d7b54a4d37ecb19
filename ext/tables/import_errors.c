#include "ext/query/event_access.h"
#include "ext/query/row_sources.h"
#include "ext/tables/common.h"

static const char *const severity_labels[] = {"error", "warning", NULL};

static const char *const kind_labels[PROBLEM_KIND_COUNT + 1] = {
    [PROBLEM_UNRECOGNIZED_LINE] = "unrecognized_line", [PROBLEM_MALFORMED_EVENT] = "malformed_event",
    [PROBLEM_LINE_TOO_LONG] = "line_too_long",         [PROBLEM_TRUNCATED_INPUT] = "truncated_input",
    [PROBLEM_CORRUPT_DATA] = "corrupt_data",           [PROBLEM_LIMIT_EXCEEDED] = "limit_exceeded",
    [PROBLEM_MIXED_TRACES] = "mixed_traces",           [PROBLEM_LOST_EVENTS] = "lost_events",
    [PROBLEM_UNMATCHED_END] = "unmatched_end",         [PROBLEM_OUT_OF_ORDER] = "out_of_order",
    [PROBLEM_TRAILING_DATA] = "trailing_data",         [PROBLEM_UNSUPPORTED_VALUE] = "unsupported_value",
    [PROBLEM_MISSING_NEWLINE] = "missing_newline",
};

GETTER(get_line, const struct problem_row *row, line_key(contents, row->line))
GETTER(get_severity, const struct problem_row *row, row->kind >= PROBLEM_FIRST_WARNING)
GETTER(get_kind, const struct problem_row *row, row->kind)
GETTER(get_event, const struct problem_row *row, id_key(row->event))
GETTER(get_message, const struct problem_row *row, id_key(row->message))
GETTER(get_text, const struct problem_row *row, id_key(row->text))

static const struct column columns[] = {
    ID_COLUMN,
    {"line", "Its line in the decompressed file, from 1.", COLUMN_INTEGER, get_line, SPREAD_NARROW,
     .on_demand = true},
    {"severity", "error if input could not be read, warning if it is odd.", COLUMN_LABEL, get_severity,
     .labels = severity_labels},
    {"kind", "What went wrong, as unrecognized_line.", COLUMN_LABEL, get_kind, .labels = kind_labels},
    {"event", "The event's name, if there is one.", COLUMN_STRING, get_event},
    {"message", "The cause, in words.", COLUMN_STRING, get_message},
    {"text", "The line itself, up to 4,096 bytes.", COLUMN_STRING, get_text},
};

static void select_import_errors(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->problems.rows, false);
}

static bool start(struct request *request)
{
    return imported_rows.start(request);
}

const struct table import_errors_table = {
    .name = "import_errors",
    .description = "Everything that was not understood.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.001,
    .select_rows = select_import_errors,
    .source = &(const struct row_source){start, request_advance, .make_column = make_line_column},
};
