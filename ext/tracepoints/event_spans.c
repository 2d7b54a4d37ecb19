#include "ext/query/event_access.h"
#include "ext/tracepoints/event_pairing.h"

#include <stdlib.h>

enum { BEGIN_EVENT, END_EVENT, KEY_COLUMNS, ARGUMENT_COUNT };

/* The spans for one set of arguments. */
struct kept_spans {
    struct derived derived;
    struct pairing pairing;
};

struct spans_cursor {
    struct kept_spans *kept;
    struct event_access events;
};

static void free_spans(void *kept)
{
    struct pairing *pairing = &((struct kept_spans *)kept)->pairing;
    derived_release(pairing->begins.rows);
    derived_release(pairing->ends.rows);
    VEC_FREE(&pairing->spans);
    strings_free(&pairing->keys);
}

static bool refuse_key(struct request *request, const struct description *description, struct span name)
{
    sqlite3_str *list = sqlite3_str_new(NULL);
    for (size_t i = 0; i < description->columns.count; i++) {
        if (!description->columns.items[i].hidden)
            sqlite3_str_appendf(list, "%s%s", i ? ", " : "", description->columns.items[i].name);
    }
    char *columns = sqlite3_str_finish(list);
    if (columns)
        request_refuse(request, "%s has no column '%.*s'; it has %s", description->table.name, (int)name.size,
                       name.at, columns);
    sqlite3_free(columns);
    return columns ? false : job_no_memory(&request->job);
}

/* Each part of the list is "column", or "begin's column = end's column". */
static bool find_key_columns(struct request *request, struct span_side *side, struct span list, bool is_end)
{
    const struct description *description = side->rows->description;
    while (span_trim(list).size) {
        struct span part = span_take_until(&list, ','), name = span_trim(span_take_until(&part, '='));
        if (is_end && span_trim(part).size)
            name = span_trim(part);
        const struct column *column = description_find(description, name);
        if (!column)
            return refuse_key(request, description, name);
        if (side->key_count == MAX_KEY_COLUMNS)
            return request_refuse(request, "a key has %d columns at most", MAX_KEY_COLUMNS);
        side->key[side->key_count++] = column;
        if (is_field_column(column))
            side->rows->fields[column->slot].wanted = true;
    }
    return true;
}

static bool try_side(struct request *request, struct span_side *side, struct span event, struct span keys,
                     bool is_end, bool thorough)
{
    struct loaded_trace *loaded = request->contents.loaded;
    unsigned threads = request->session->threads;
    /* Pairing by thread needs no field, and so no look at which there are. */
    struct description *description = span_trim(keys).size
                                          ? description_of(loaded, event, thorough, threads, &request->job)
                                          : description_create(event, &(struct field_census){0}, NULL, 0);
    derived_release(side->rows);
    *side = (struct span_side){description ? event_rows_create(description, INT64_MIN, INT64_MAX) : NULL};
    description_release(description);
    if (!side->rows)
        return job_no_memory(&request->job);
    return !trace_file_count(loaded->file, event) ||
           (find_key_columns(request, side, keys, is_end) &&
            event_rows_read(side->rows, loaded->file, threads, &request->job));
}

static bool read_side(struct request *request, struct span_side *side, struct span event, struct span keys,
                      bool is_end)
{
    if (try_side(request, side, event, keys, is_end, false))
        return true;
    if (!side->rows || !side->rows->mistyped_field || request->job.status != JOB_FAILED)
        return false;
    request->job.status = JOB_OK;
    return try_side(request, side, event, keys, is_end, true);
}

static bool make_spans(struct request *request, struct kept_spans *kept)
{
    struct pairing *pairing = &kept->pairing;
    struct span texts[ARGUMENT_COUNT];
    for (int i = 0; i < ARGUMENT_COUNT; i++) {
        const char *text =
            request->arguments[i] ? (const char *)sqlite3_value_text(request->arguments[i]) : "";
        if (!text)
            return job_no_memory(&request->job);
        texts[i] = span_of(text);
    }
    struct span begin = texts[BEGIN_EVENT], end = texts[END_EVENT], keys = texts[KEY_COLUMNS];
    if (!trace_file_count(request->contents.loaded->file, begin))
        return true;
    if (!read_side(request, &pairing->begins, begin, keys, false) ||
        !read_side(request, &pairing->ends, end, keys, true) ||
        !pair_spans(pairing, request->contents.trace, &request->job))
        return false;
    kept->derived.bytes = pairing->begins.rows->derived.bytes + pairing->ends.rows->derived.bytes +
                          VEC_BYTES(&pairing->spans) + strings_bytes(&pairing->keys);
    return true;
}

static bool acquire_spans(struct request *request, struct kept_spans **kept)
{
    static const struct derived_kind kind = {sizeof(struct kept_spans), free_spans};
    struct derived **list = &request->contents.loaded->derived;
    struct span arguments = buffer_span(&request->argument_bytes);
    derived_release(*kept);
    if ((*kept = derived_acquire(*list, &kind, NULL, arguments)))
        return true;
    if (!(*kept = derived_create(&kind, NULL, arguments)))
        return job_no_memory(&request->job);
    if (!make_spans(request, *kept))
        return false;
    derived_keep(list, *kept);
    return true;
}

static bool start(struct request *request)
{
    struct spans_cursor *cursor = request->state;
    if (!request_import(request) || (request_is_new(request) && !acquire_spans(request, &cursor->kept)))
        return false;
    event_access_use(&cursor->events, request->contents.loaded->file);
    struct contents *contents = &request->contents;
    SELECT_ROWS(contents, cursor->kept->pairing.spans, true);
    contents->owner = &cursor->kept->derived;
    contents->data = &cursor->kept->pairing;
    contents->own_strings = &cursor->kept->pairing.keys;
    return request_search(request);
}

static void leave(struct request *request)
{
    struct spans_cursor *cursor = request->state;
    derived_release(cursor->kept);
    cursor->kept = NULL;
    event_access_end(&cursor->events);
}

static const struct row_source span_rows = {start, request_advance, leave, sizeof(struct spans_cursor)};

static const struct event_row *begin_of(const struct contents *contents, const struct paired_span *span)
{
    return ROW(((const struct pairing *)contents->data)->begins.rows->rows, span->begin);
}

static const struct event_row *end_of(const struct contents *contents, const struct paired_span *span)
{
    return ROW(((const struct pairing *)contents->data)->ends.rows->rows, span->end);
}

GETTER(get_key, const struct paired_span *row, id_key(row->key))
GETTER(get_start_cpu, const struct paired_span *row, known_cpu_key(begin_of(contents, row)->entry.cpu))
GETTER(get_stack, const struct paired_span *row, get_event_stack(contents, begin_of(contents, row)))
GETTER(get_end_utid, const struct paired_span *row, id_key(row->end_utid))
GETTER(get_begin_id, const struct paired_span *row, (int64_t)begin_of(contents, row)->id)
GETTER(get_end_id, const struct paired_span *row, row->end ? (int64_t)end_of(contents, row)->id : NULL_KEY)
GETTER(get_unfinished, const struct paired_span *row, !row->end)

static bool compute_args(const struct cell *cell)
{
    struct spans_cursor *cursor = cell->state;
    return give_event_args(cell, &cursor->events, &begin_of(cell->contents, cell->row)->entry);
}

static bool compute_end_args(const struct cell *cell)
{
    struct spans_cursor *cursor = cell->state;
    const struct paired_span *span = cell->row;
    return !span->end || give_event_args(cell, &cursor->events, &end_of(cell->contents, span)->entry);
}

static const struct column columns[] = {
    INTERVAL_COLUMNS,
    {"key", "The value that paired them, or several joined by commas; NULL for pairs by thread.",
     COLUMN_OWN_STRING, get_key, SPREAD_NARROW},
    {"start_cpu", "The CPU that it began on.", COLUMN_INTEGER, get_start_cpu},
    THREAD_COLUMNS,
    {"end_utid", "The thread that was running when it ended.", COLUMN_INTEGER, get_end_utid, SPREAD_NARROW},
    {"begin_id", "The event that began it, as in events.id.", COLUMN_INTEGER, get_begin_id, SPREAD_NARROW},
    {"end_id", "The event that ended it, as in events.id.", COLUMN_INTEGER, get_end_id, SPREAD_NARROW},
    UNFINISHED_COLUMN(get_unfinished),
    {"args", "The args of the event that began it.", COLUMN_COMPUTED_TEXT, .compute = compute_args},
    {"end_args", "The args of the event that ended it.", COLUMN_COMPUTED_TEXT, .compute = compute_end_args},
    STACK_COLUMN("The call stack of the event that began it.", get_stack),
};

const struct table event_spans_table = {
    .name = "event_spans",
    .description = "The durations between any two events, paired by thread or by the values of some columns.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.3,
    .source = &span_rows,
    .arguments = {{"begin_event", "TEXT"}, {"end_event", "TEXT"}, {"key_columns", "TEXT", .optional = true}},
    .example = "'mydrv_submit', 'mydrv_done', 'tag'",
};
