#include "ext/tables/common.h"

enum fact { FORMAT, START_TS, END_TS, TIME_UNIT, CPUS, EVENTS, LOST_EVENTS, ERRORS, WARNINGS, WRAPPERS };

static const char *const fact_names[] = {
    [FORMAT] = "format",
    [START_TS] = "start_ts",
    [END_TS] = "end_ts",
    [TIME_UNIT] = "time_unit",
    [CPUS] = "cpus",
    [EVENTS] = "events",
    [LOST_EVENTS] = "lost_events",
    [ERRORS] = "errors",
    [WARNINGS] = "warnings",
    [WRAPPERS] = "wrappers",
    NULL,
};

/* The rows are the names themselves. */
typedef const char *fact_name;

GETTER(get_name, fact_name, row - fact_names)

static int64_t number_of(const struct view *view, enum fact fact)
{
    const struct trace *trace = view->trace;
    switch (fact) {
    case START_TS:
        return trace->event_count ? trace->start_ts + view->shift : NULL_KEY;
    case END_TS:
        return trace->event_count ? trace->now + view->shift : NULL_KEY;
    case CPUS:
        return view->loaded->file->content->facts.cpus;
    case EVENTS:
        return (int64_t)trace->event_count;
    case LOST_EVENTS:
        return (int64_t)trace->lost_events;
    case ERRORS:
    case WARNINGS:
        return (int64_t)problems_total(&trace->problems, fact == WARNINGS);
    default:
        return NULL_KEY;
    }
}

static const char *text_of(const struct trace_file *file, enum fact fact)
{
    switch (fact) {
    case FORMAT:
        return file->content->facts.format;
    case TIME_UNIT:
        return file->content->facts.ticks ? "ticks" : "ns";
    case WRAPPERS:
        return source_wrappers(file->source);
    default:
        return "";
    }
}

static bool compute_value(const struct cell *cell)
{
    enum fact fact = (enum fact)get_name(cell->view, cell->row);
    int64_t number = number_of(cell->view, fact);
    const char *text = text_of(cell->view->loaded->file, fact);
    if (number != NULL_KEY)
        sqlite3_result_int64(cell->result, number);
    else if (*text)
        sqlite3_result_text(cell->result, text, -1, SQLITE_TRANSIENT);
    return true;
}

static const struct column columns[] = {
    {"name", "format, start_ts, end_ts, time_unit, cpus, events, lost_events, errors, warnings or wrappers.",
     COLUMN_LABEL, get_name, .labels = fact_names},
    {"value", "A number or a text.", COLUMN_COMPUTED_VALUE, .compute = compute_value},
};

static void select_facts(struct view *view)
{
    view->rows = (const char *)fact_names;
    view->count = COUNT_OF(fact_names) - 1;
    view->row_size = sizeof *fact_names;
}

const struct table trace_info_table = {
    "trace_info", "Facts about the trace as a whole.", columns, COUNT_OF(columns), 1e-8, select_facts};
