#include "ext/tables/events.h"

#include "ext/query/event_access.h"
#include "parsers/base/utf8.h"

static const struct thread *thread_of_event(const struct contents *contents,
                                            const struct directory_entry *entry)
{
    return thread_at(contents->trace, entry->tid, entry->cpu, entry->ts, entry->locator);
}

int64_t get_event_ts(const struct contents *contents, const void *row)
{
    (void)contents;
    const struct directory_entry *entry = row;
    return entry->untimed ? NULL_KEY : entry->ts;
}

int64_t get_event_cpu(const struct contents *contents, const void *row)
{
    (void)contents;
    return known_cpu_key(((const struct directory_entry *)row)->cpu);
}

int64_t get_event_stack(const struct contents *contents, const void *row)
{
    return stack_key(contents,
                     stack_of_event(contents->trace, ((const struct directory_entry *)row)->locator));
}

int64_t get_event_utid(const struct contents *contents, const void *row)
{
    const struct thread *thread = thread_of_event(contents, row);
    return thread ? id_key(thread->utid) : NULL_KEY;
}

int64_t get_event_tid(const struct contents *contents, const void *row)
{
    (void)contents;
    return natural_key(((const struct directory_entry *)row)->tid);
}

int64_t get_event_thread_name(const struct contents *contents, const void *row)
{
    return thread_name_key(thread_of_event(contents, row));
}

static int64_t get_task_name(const struct contents *contents, const void *row)
{
    const struct event_access *access = contents->data;
    return access->empty_trace ? id_key(((const struct scanned_event *)row)->comm)
                               : get_event_thread_name(contents, row);
}

GETTER(get_name, const struct directory_entry *row, row->name)
GETTER(get_context, const struct directory_entry *row, context_key(row->context))
GETTER(get_line, const struct directory_entry *row, line_key(contents, row->line))

static bool compute_payload(const struct cell *cell)
{
    struct event_access *access = cell->state;
    const struct event *event = event_access_read(access, cell->row, cell->job);
    struct reader *reader = access->fetcher.reader;
    if (!event || !reader->file->format->payload(reader, event, cell->text, cell->job))
        return false;
    if (utf8_valid_prefix(buffer_span(cell->text)) < cell->text->size) {
        struct buffer repaired = {0};
        utf8_append_repaired(&repaired, buffer_span(cell->text));
        buffer_free(cell->text);
        *cell->text = repaired;
    }
    return (!cell->text->size && !cell->text->failed) || cell_give_text(cell);
}

bool give_event_args(const struct cell *cell, struct event_access *access,
                     const struct directory_entry *entry)
{
    const struct event *event = event_access_read(access, entry, cell->job);
    struct reader *reader = access->fetcher.reader;
    values_clear(&access->values);
    if (!event || !reader->file->format->raw_fields(reader, event, &access->values, cell->job))
        return false;
    values_append_json(&access->values, cell->text);
    return cell_give_text(cell);
}

static bool compute_args(const struct cell *cell)
{
    return give_event_args(cell, cell->state, cell->row);
}

static const struct column columns[] = {
    ID_COLUMN,
    {"ts", "When it happened, in nanoseconds.", COLUMN_TIME, get_event_ts},
    {"cpu", "The CPU that it happened on.", COLUMN_INTEGER, get_event_cpu},
    {"utid", "The thread that was running, as in threads.utid.", COLUMN_INTEGER, get_event_utid,
     SPREAD_NARROW, .needs_import = true},
    {"tid", "That thread's number.", COLUMN_INTEGER, get_event_tid, SPREAD_NARROW},
    {"thread_name", "That thread's last known name.", COLUMN_STRING, get_task_name, SPREAD_NARROW,
     .needs_import = true},
    {"name", "The event's name, without its subsystem.", COLUMN_OWN_STRING, get_name, SPREAD_MEDIUM},
    {"irq_context", "task, softirq, hardirq or nmi; NULL without the flags column.", COLUMN_LABEL,
     get_context, .labels = context_labels},
    {"payload", "What follows the name, as printed.", COLUMN_COMPUTED_TEXT, .compute = compute_payload},
    {"args", "The payload's fields, as a JSON object.", COLUMN_COMPUTED_TEXT, .compute = compute_args},
    {"line", "Its line in the decompressed file; NULL for a binary format.", COLUMN_INTEGER, get_line,
     SPREAD_NARROW, .on_demand = true},
    STACK_COLUMN("Its call stack.", get_event_stack),
};

const struct table events_table = {
    .name = "events",
    .description = "Every event, known or not, in the order of the lines or else of time.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 8,
    .source = &events_source,
};
