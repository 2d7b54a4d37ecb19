#include "ext/query/event_access.h"

#include <stdlib.h>

static void end_scan(struct event_access *access)
{
    if (access->numbering)
        numbering_free(access->numbering);
    free(access->numbering);
    access->numbering = NULL;
    access->event = NULL;
}

void event_access_end(struct event_access *access)
{
    end_scan(access);
    fetcher_free(&access->fetcher);
    batch_free(&access->fetched);
    values_free(&access->values);
    conditions_free(&access->conditions);
    event_names_free(&access->names);
    trace_free(access->empty_trace);
    VEC_FREE(&access->first_events);
    *access = (struct event_access){0};
}

void event_access_use(struct event_access *access, struct trace_file *file)
{
    access->file = file;
    access->event = NULL;
    access->fetcher.file = file->content;
    access->fetcher.wanted.payloads = true;
}

bool make_line_column(struct request *request, int column, size_t position)
{
    (void)column, (void)position;
    return trace_file_count_skipped_lines(request->contents.loaded->file, &request->job);
}

static bool passes(const struct event_access *access, const struct contents *contents)
{
    for (size_t i = 0; i < access->conditions.count; i++) {
        const struct condition *condition = &access->conditions.each[i];
        const struct column *column = &contents->table->columns[condition->column];
        int64_t key =
            column->type == COLUMN_ID ? (int64_t)access->id : column->get(contents, &access->scanned.entry);
        if (!range_holds(condition->range, key) ||
            !conditions_list_has(&access->conditions, condition->column, key))
            return false;
    }
    return true;
}

static bool advance_scan(struct request *request)
{
    struct event_access *access = request->state;
    struct numbering *numbering = access->numbering;
    struct job *job = &request->job;
    request->row.exists = false;
    while ((int64_t)access->id < numbering->selection.last_id) {
        if (access->next_event == numbering->count) {
            access->next_event = 0;
            if (!trace_file_check_read(access->file, numbering_next(numbering, job), job))
                return false;
            if (!numbering->count)
                return true;
        }
        access->id = numbering->events[access->next_event].id;
        access->event = numbering->events[access->next_event++].event;
        if (access->empty_trace)
            access->scanned.comm = trace_intern_or_none(access->empty_trace, event_comm(access->event));
        if (!directory_entry_of(access->event, &access->names, &access->scanned.entry) ||
            (access->empty_trace && access->empty_trace->out_of_memory))
            return job_no_memory(job);
        if (passes(access, &request->contents)) {
            request->row = (struct current_row){true, &access->scanned.entry, (int64_t)access->id};
            return true;
        }
    }
    return trace_file_check_read(access->file, true, job);
}

static bool intern_value(struct strings *strings, sqlite3_value *value)
{
    if (sqlite3_value_type(value) != SQLITE_TEXT)
        return true;
    const char *text = (const char *)sqlite3_value_text(value);
    return text && strings_intern(strings, span_of(text));
}

/* The scan has seen no texts yet, so those that are asked for get their keys first. */
static bool intern_wanted_texts(const struct request *request, enum column_type type, struct strings *strings)
{
    const struct plan *plan = &request->plan;
    for (size_t i = 0; i < plan->constraint_count; i++) {
        enum comparison comparison = plan->constraints[i].comparison;
        if (request->contents.table->columns[plan->constraints[i].column].type != type || comparison >= IN)
            continue;
        if (!intern_value(strings, request->values[i]))
            return false;
    }
    return true;
}

/* A list may stand for names that it does not spell, so it can be used only if all are known. */
static bool intern_all_names(struct event_access *access)
{
    struct schemas *schemas = access->file->schemas;
    bool ok = true;
    access->conditions.ignores_text_lists = !access->file->trace;
    for (size_t id = 0; ok && access->file->trace && id < schemas_count(schemas); id++)
        ok = strings_intern(&access->names.strings, schemas_at(schemas, id)->name);
    return ok;
}

static bool select_events(const struct request *request, struct selection *selection)
{
    const struct event_access *access = request->state;
    const struct conditions *conditions = &access->conditions;
    const struct strings *wanted = &access->names.strings;
    struct range ids = conditions_range(conditions, 0);
    struct range times = conditions_range(conditions, request->plan.ts_column);
    int name_column = table_find_column(request->contents.table, SPAN("name"));
    struct range names = conditions_range(conditions, name_column);
    *selection = (struct selection){ids.low, conditions->matches_nothing ? 0 : ids.high, times.low,
                                    times.high, .by_schema = names.high <= (int64_t)wanted->texts.count};
    for (size_t i = 0; selection->by_schema && i < wanted->texts.count; i++) {
        if (!range_holds(names, (int64_t)i + 1) ||
            !conditions_list_has(conditions, name_column, (int64_t)i + 1))
            continue;
        const struct schema *schema = schemas_get(access->file->schemas, wanted->texts.items[i]);
        if (!schema)
            return false;
        schema_set_add(&selection->schemas, schema);
    }
    return true;
}

static bool prepare_scan(struct request *request)
{
    struct event_access *access = request->state;
    struct contents *contents = &request->contents;
    event_access_end(access);
    event_access_use(access, contents->loaded->file);
    contents->own_strings = &access->names.strings;
    if (source_is_endless(access->file->source) &&
        (!(contents->trace = access->empty_trace = trace_create()) ||
         !intern_wanted_texts(request, COLUMN_STRING, &access->empty_trace->strings)))
        return job_no_memory(&request->job);
    struct selection selection;
    if (!intern_all_names(access) ||
        !intern_wanted_texts(request, COLUMN_OWN_STRING, &access->names.strings) ||
        !conditions_build(&access->conditions, contents, &request->plan, request->values) ||
        !select_events(request, &selection) || !(access->numbering = malloc(sizeof *access->numbering)))
        return job_no_memory(&request->job);
    trace_file_numbering(access->file, selection, access->numbering);
    access->numbering->payloads = true;
    for (size_t i = 0; i < request->plan.constraint_count; i++) {
        int column = request->plan.constraints[i].column;
        if (contents->table->columns[column].on_demand && !make_line_column(request, column, ALL_ROWS))
            return false;
    }
    return true;
}

/* Turns a scan that ends at some id into a search of the events up to there. */
static bool search_first_events(struct request *request)
{
    struct event_access *access = request->state;
    struct contents *contents = &request->contents;
    int64_t last_id = access->numbering->selection.last_id;
    access->numbering->selection = ALL_EVENTS;
    access->numbering->selection.last_id = last_id;
    access->conditions.count = 0;
    while (advance_scan(request) && request->row.exists) {
        if (!VEC_PUSH(&access->first_events, access->scanned))
            return job_no_memory(&request->job);
    }
    end_scan(access);
    search_drop_index(&request->search);
    contents->rows = (const char *)access->first_events.items;
    contents->count = access->first_events.count;
    contents->row_size = sizeof *access->first_events.items;
    contents->is_cursors_own = true;
    return request->job.status == JOB_OK && request_search(request);
}

static bool start_search(struct request *request)
{
    struct event_access *access = request->state;
    struct contents *contents = &request->contents;
    struct trace_file *file = contents->loaded->file;
    if (access->numbering || access->first_events.items) {
        search_drop_index(&request->search);
        event_access_end(access);
    }
    event_access_use(access, file);
    if (!trace_file_list_events(file, request->session->threads, &request->job))
        return false;
    contents->own_strings = &file->directory->names.strings;
    contents->rows = (const char *)file->directory->entries.items;
    contents->count = file->directory->entries.count;
    contents->row_size = sizeof(struct directory_entry);
    contents->in_time_order = !file->directory->out_of_order;
    return request_search(request);
}

const struct event *event_access_read(struct event_access *access, const struct directory_entry *entry,
                                      struct job *job)
{
    if (!reader_open(&access->fetcher.reader, access->fetcher.file, job))
        return NULL;
    if (access->numbering || (access->event && access->scanned.entry.locator == entry->locator))
        return access->event;
    batch_clear(&access->fetched);
    const struct event *event = directory_fetch(entry, &access->fetcher, &access->fetched, job);
    access->scanned.entry = *entry;
    if (!event)
        trace_file_check_read(access->file, false, job);
    return access->event = event;
}

/* A statement reads through the file once at most. If it comes back, as a join does, it gets the directory.
 */
static bool should_scan(struct request *request)
{
    const struct event_access *access = request->state;
    const struct plan *plan = &request->plan;
    const struct loaded_trace *loaded = request->contents.loaded;
    bool in_file_order = !plan->order_count || (plan->order[0].column == 0 && !plan->order[0].descending);
    bool wants_all = !plan->constraint_count && !access->file;
    return in_file_order &&
           (wants_all || (!loaded->file->directory && statement_run_may_scan(request->run, loaded) &&
                          plan->constraint_count));
}

static bool start_events(struct request *request)
{
    const struct event_access *access = request->state;
    request->contents.data = access;
    const struct source *source = request->contents.loaded->file->source;
    bool endless = source_is_endless(source);
    if (request->plan.needs_import && !endless && !request_import(request))
        return false;
    bool scans = should_scan(request);
    /* A pipe that may never end is read only as far as the query's bound on `id`. */
    bool may_stop_early = endless || (source_may_block(source) && !request->contents.trace && !access->file);
    if ((scans || may_stop_early) && !prepare_scan(request))
        return false;
    bool stops_early = may_stop_early && access->numbering->selection.last_id < INT64_MAX;
    if (!stops_early && request->plan.leaves_sorting && !source_has_end(source, &request->job))
        return false;
    return scans ? advance_scan(request) : stops_early ? search_first_events(request) : start_search(request);
}

static bool advance_events(struct request *request)
{
    struct event_access *access = request->state;
    return access->numbering ? advance_scan(request) : request_advance(request);
}

static void leave_events(struct request *request)
{
    event_access_end(request->state);
}

const struct row_source events_source = {start_events, advance_events, leave_events,
                                         sizeof(struct event_access), make_line_column};
