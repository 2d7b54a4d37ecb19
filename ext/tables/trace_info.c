#include "ext/tables/common.h"
#include "parsers/base/utf8.h"

enum fact {
    FORMAT,
    START_TS,
    END_TS,
    TIME_UNIT,
    CPUS,
    EVENTS,
    LOST_EVENTS,
    ERRORS,
    WARNINGS,
    WRAPPERS,
    MEMBER,
    KERNEL,
    MACHINE,
    ALL_CPUS_TS,
    NOT_READ,
    GAPS,
    COMPLETE_TS,
};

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
    [MEMBER] = "member",
    [KERNEL] = "kernel",
    [MACHINE] = "machine",
    [ALL_CPUS_TS] = "all_cpus_ts",
    [NOT_READ] = "not_read",
    [GAPS] = "gaps",
    [COMPLETE_TS] = "complete_ts",
    NULL,
};

/* The rows are the names themselves. */
typedef const char *fact_name;

GETTER(get_name, const fact_name *row, row - fact_names)

/* Each CPU has its own buffer, and a busy one overwrites its oldest events sooner than the others. */
static int64_t latest_first_event(const struct contents *contents)
{
    int64_t latest = NO_TIME;
    for (size_t i = 0; i < contents->trace->cpus.count; i++) {
        if (contents->trace->cpus.items[i])
            latest = later_of(latest, contents->trace->cpus.items[i]->first_ts);
    }
    return latest == NO_TIME ? NULL_KEY : latest + contents->shift;
}

static int64_t number_of(const struct contents *contents, enum fact fact)
{
    const struct trace *trace = contents->trace;
    bool has_times = trace->event_count || trace->now > 0; /* of polled counters, say */
    switch (fact) {
    case ALL_CPUS_TS:
        return latest_first_event(contents);
    case START_TS:
        return has_times ? trace->start_ts + contents->shift : NULL_KEY;
    case END_TS:
        return has_times ? trace->now + contents->shift : NULL_KEY;
    case COMPLETE_TS:
        return has_times ? trace->complete_ts + contents->shift : NULL_KEY;
    case GAPS:
        return (int64_t)trace->problems.counts[PROBLEM_LOST_EVENTS];
    case CPUS:
        return contents->loaded->file->content->facts.cpus;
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

static struct span text_of(const struct trace_file *file, enum fact fact)
{
    const struct file_facts *facts = &file->content->facts;
    switch (fact) {
    case FORMAT:
        return span_of(facts->format);
    case TIME_UNIT:
        return facts->ticks ? SPAN("ticks") : SPAN("ns");
    case WRAPPERS:
        return span_of(source_wrappers(file->source));
    case MEMBER:
        return source_member(file->source);
    case KERNEL:
        return facts->kernel;
    case MACHINE:
        return facts->machine;
    default:
        return SPAN("");
    }
}

static void list_not_read(const struct trace *trace, struct buffer *out)
{
    for (size_t i = 0; i < MAX_NOT_READ && trace->problems.not_read[i]; i++) {
        if (i)
            buffer_append(out, SPAN(", "));
        utf8_append_repaired(out, strings_text(&trace->strings, trace->problems.not_read[i]));
    }
}

static bool compute_value(const struct cell *cell)
{
    enum fact fact = (enum fact)get_name(cell->contents, cell->row);
    int64_t number = number_of(cell->contents, fact);
    struct span text = text_of(cell->contents->loaded->file, fact);
    if (number != NULL_KEY)
        sqlite3_result_int64(cell->result, number);
    else if (fact == NOT_READ)
        list_not_read(cell->contents->trace, cell->text);
    else if (text.size)
        utf8_append_repaired(cell->text, text);
    return (!cell->text->size && !cell->text->failed) || cell_give_text(cell);
}

static const struct column columns[] = {
    {"name",
     "format, start_ts, end_ts, time_unit, cpus, events, lost_events, errors, warnings, wrappers, member, "
     "kernel, machine, all_cpus_ts, not_read, gaps or complete_ts.",
     COLUMN_LABEL, get_name, .labels = fact_names},
    {"value", "A number or a text.", COLUMN_COMPUTED_VALUE, .compute = compute_value},
};

static void select_facts(struct contents *contents)
{
    contents->rows = (const char *)fact_names;
    contents->count = COUNT_OF(fact_names) - 1;
    contents->row_size = sizeof *fact_names;
}

const struct table trace_info_table = {
    .name = "trace_info",
    .description = "Facts about the trace as a whole.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1e-8,
    .select_rows = select_facts,
};
