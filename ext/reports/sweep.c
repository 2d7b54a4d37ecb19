#include "ext/reports/sweep.h"

#include <stdlib.h>

void *array_by_utid(const struct trace *trace, size_t item_size, struct job *job)
{
    void *items = calloc(trace->threads.all.count + 1, item_size);
    sweep_check(job, items);
    return items;
}

int64_t add_amounts(int64_t a, int64_t b)
{
    int64_t sum;
    if (a == NULL_KEY || b == NULL_KEY)
        return a == NULL_KEY ? b : a;
    return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? -INT64_MAX : INT64_MAX) : sum;
}

int64_t slice_arg_key(const struct trace *trace, const struct slice *slice, const char *name)
{
    const struct slice_kind *kind = trace->kinds.kinds[slice->kind];
    for (int arg = 0; arg < MAX_SLICE_ARGS && kind->args[arg].name; arg++) {
        if (slice_has_arg(trace, slice, arg) && strcmp(kind->args[arg].name, name) == 0)
            return slice_number(trace, slice, arg);
    }
    return NULL_KEY;
}

void row_list_show(const struct row_list *rows, struct contents *contents)
{
    contents->rows = rows->items;
    contents->count = rows->count;
    contents->row_size = rows->row_size;
}

void row_list_free(struct row_list *rows)
{
    vec_release(rows->items, rows->capacity * rows->row_size);
    *rows = (struct row_list){0};
}

bool sweeper_make(struct request *request, void *rows, size_t *bytes)
{
    const struct sweeper *sweeper = request->contents.table->data;
    struct row_list *list = rows;
    list->row_size = sweeper->row_size;
    sweeper->sweep(request->contents.trace, list, &request->job);
    *bytes = list->count * list->row_size;
    return request->job.status == JOB_OK;
}

void sweeper_release(void *rows)
{
    row_list_free(rows);
}

static bool start_swept(struct request *request)
{
    struct contents *contents = &request->contents;
    const struct row_list *rows =
        made_from_trace(request, &((const struct sweeper *)contents->table->data)->recipe);
    if (!rows)
        return false;
    row_list_show(rows, contents);
    contents->in_time_order = true;
    return request_search(request);
}

const struct row_source swept_rows = {start_swept, request_advance};

void result_add_thread(struct result *result, const struct contents *contents, row_id utid)
{
    const struct thread *thread = thread_of(contents, utid);
    result_add(result, utid);
    result_add(result, tid_key(thread));
    result_add(result, thread_name_key(thread));
    result_add(result, pid_key(contents, thread->upid));
    result_add(result, process_name_key(contents, thread->upid));
}
