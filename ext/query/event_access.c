#include "ext/query/event_access.h"

static void event_access_end(struct event_access *access)
{
    if (!access->file)
        return;
    if (access->reader)
        access->reader->ops->close(access->reader);
    batch_free(&access->fetched);
    VEC_FREE(&access->conditions.list);
    strings_free(&access->names);
    *access = (struct event_access){0};
}

static bool may_match(const struct event_access *access, size_t number)
{
    const struct checkpoints *checkpoints = &access->file->checkpoints;
    const struct checkpoint *checkpoint = &checkpoints->items[number];
    int64_t last_id = number + 1 < checkpoints->count ? (int64_t)checkpoint[1].events_before : INT64_MAX;
    struct range ids = {(int64_t)checkpoint->events_before + 1, last_id};
    struct range times = {checkpoint->min_ts, checkpoint->max_ts};
    if (!ranges_overlap(ids, access->ids) || !ranges_overlap(times, access->times))
        return false;
    for (size_t i = 0; access->by_name && i < access->names.texts.count; i++) {
        if (checkpoint_may_have_name(checkpoint, access->names.texts.items[i]))
            return true;
    }
    return !access->by_name;
}

/* On reaching a checkpoint, moves on to the next stretch that can hold a match. False if there is none. */
static bool skip_stretches(struct event_access *access)
{
    const struct checkpoints *checkpoints = &access->file->checkpoints;
    size_t reached = access->next_checkpoint, number = reached;
    if (!access->has_checkpoints || reached == checkpoints->count ||
        access->id < checkpoints->items[reached].events_before)
        return true;
    while (number < checkpoints->count && !may_match(access, number))
        number++;
    if (number == checkpoints->count)
        return false;
    access->next_checkpoint = number + 1;
    if (number != reached) {
        access->reader->ops->seek(access->reader, checkpoints->items[number].position);
        access->id = checkpoints->items[number].events_before;
        access->batch = NULL;
    }
    return true;
}

static bool passes(const struct event_access *access)
{
    for (size_t i = 0; i < access->conditions.count; i++) {
        const struct condition *condition = &access->conditions.each[i];
        const struct column *column = &access->table->columns[condition->column];
        int64_t key =
            column->type == COLUMN_ID ? (int64_t)access->id : column->get(access->view, &access->entry);
        if (!range_holds(condition->range, key) || (condition->column == access->conditions.list_column &&
                                                    !conditions_list_has(&access->conditions, key)))
            return false;
    }
    return true;
}

/* A failure to read a file that has changed is reported as the change. */
static bool check_read(const struct event_access *access, bool read, struct job *job)
{
    if (!read && job->status != JOB_FAILED)
        return false;
    struct job check = {0};
    if (source_unchanged(access->file->source, false, &check))
        return read;
    job->status = JOB_OK;
    return job_fail(job, "%s", check.message);
}

static bool event_scan_advance(struct event_access *access, struct job *job)
{
    access->has_row = false;
    while ((int64_t)access->id < access->ids.high && skip_stretches(access)) {
        if (!access->batch || access->next_record == access->batch->events.count) {
            access->next_record = 0;
            if (!job_continues(job) ||
                !check_read(access, access->reader->ops->next(access->reader, &access->batch, job), job))
                return false;
            if (!access->batch)
                return true;
            continue;
        }
        access->event = &access->batch->events.items[access->next_record++];
        if (access->event->kind != RECORD_EVENT)
            continue;
        access->id++;
        if (access->by_name && !strings_find(&access->names, access->event->name))
            continue;
        if (!directory_entry_of(access->event, &access->names, &access->entry))
            return job_no_memory(job);
        if ((access->has_row = passes(access)))
            return true;
    }
    return check_read(access, true, job);
}

static bool intern_name(struct event_access *access, sqlite3_value *value)
{
    if (sqlite3_value_type(value) != SQLITE_TEXT)
        return true;
    const char *text = (const char *)sqlite3_value_text(value);
    return text && strings_intern(&access->names, span_of(text));
}

/* The scan has seen no names yet, so those that are asked for get their keys first. */
static bool intern_wanted_names(struct event_access *access, const struct plan *plan, sqlite3_value **values)
{
    for (size_t i = 0; i < plan->constraint_count; i++) {
        enum comparison comparison = plan->constraints[i].comparison;
        if (access->table->columns[plan->constraints[i].column].type != COLUMN_OWN_STRING || comparison > IN)
            continue;
        sqlite3_value *value = values[i];
        int code = comparison == IN ? sqlite3_vtab_in_first(values[i], &value) : SQLITE_OK;
        while (code == SQLITE_OK && intern_name(access, value))
            code = comparison == IN ? sqlite3_vtab_in_next(values[i], &value) : SQLITE_DONE;
        if (code != SQLITE_DONE)
            return false;
    }
    return true;
}

static bool event_scan_start(struct event_access *access, const struct table *table, struct view *view,
                             const struct plan *plan, sqlite3_value **values, struct job *job)
{
    event_access_end(access);
    access->file = view->loaded->file;
    access->scanning = true;
    access->has_checkpoints = access->file->trace != NULL;
    access->table = table;
    access->view = view;
    view->own_strings = &access->names;
    if (!intern_wanted_names(access, plan, values) ||
        !conditions_build(&access->conditions, view, plan, values))
        return job_no_memory(job);
    struct range names = conditions_range(&access->conditions, table_find_column(table, SPAN("name")));
    access->by_name = names.high <= (int64_t)access->names.texts.count;
    access->ids = conditions_range(&access->conditions, 0);
    access->times = conditions_range(&access->conditions, plan->ts_column);
    if (access->conditions.matches_nothing)
        return true;
    access->reader = trace_file_reader(access->file, false, job);
    return access->reader && event_scan_advance(access, job);
}

static bool event_directory_open(struct event_access *access, struct view *view, unsigned threads,
                                 struct job *job)
{
    if (access->scanning)
        event_access_end(access);
    struct trace_file *file = access->file = view->loaded->file;
    access->event = NULL;
    if (!trace_file_list_events(file, threads, job))
        return false;
    view->own_strings = &file->directory->names;
    view->rows = (const char *)file->directory->entries.items;
    view->count = file->directory->entries.count;
    view->row_size = sizeof(struct directory_entry);
    view->in_time_order = !file->directory->out_of_order;
    return true;
}

const struct event *event_access_read(struct event_access *access, const struct directory_entry *entry,
                                      struct job *job)
{
    if (access->scanning || (access->event && access->entry.locator == entry->locator))
        return access->event;
    if (!access->reader && !(access->reader = trace_file_reader(access->file, false, job)))
        return NULL;
    batch_clear(&access->fetched);
    bool read = check_read(access, directory_fetch(entry, access->reader, &access->fetched, job), job);
    access->entry = *entry;
    return access->event = read ? access->fetched.events.items : NULL;
}

/* A statement reads through the file once at most. If it comes back, as a join does, it gets the directory.
 */
static bool should_scan(struct request *request)
{
    const struct event_access *access = request->state;
    const struct plan *plan = &request->plan;
    const struct loaded_trace *loaded = request->view.loaded;
    bool in_file_order = !plan->order_count || (plan->order[0].column == 0 && !plan->order[0].descending);
    bool wants_all = !plan->constraint_count && !access->file;
    if (!in_file_order || (!wants_all && (loaded->file->directory || request->run->scanned == loaded)))
        return false;
    if (!wants_all)
        request->run->scanned = loaded;
    return wants_all || plan->constraint_count;
}

static bool show_scanned(struct request *request)
{
    struct event_access *access = request->state;
    request->row = (struct current_row){access->has_row, &access->entry, (int64_t)access->id};
    return true;
}

static bool start_events(struct request *request)
{
    struct event_access *access = request->state;
    struct view *view = &request->view;
    struct job *job = &request->job;
    if (request->plan.needs_import && !request_import(request))
        return false;
    if (should_scan(request))
        return event_scan_start(access, view->table, view, &request->plan, request->values, job) &&
               show_scanned(request);
    return event_directory_open(access, view, request->session->threads, job) && request_search(request);
}

static bool advance_events(struct request *request)
{
    struct event_access *access = request->state;
    if (access->scanning)
        return event_scan_advance(access, &request->job) && show_scanned(request);
    return request_advance(request) &&
           (request->row.exists || source_unchanged(access->file->source, false, &request->job));
}

static void leave_events(struct request *request)
{
    event_access_end(request->state);
}

const struct row_source event_rows = {start_events, advance_events, leave_events,
                                      sizeof(struct event_access)};
