#include "ext/query/request.h"

#include <stdarg.h>

bool request_import(struct request *request)
{
    struct contents *contents = &request->contents;
    if (!session_import(request->session, contents->loaded, request->clock, &request->job) ||
        (request->plan.reads_stacks && !trace_file_name_stacks(contents->loaded->file, &request->job)))
        return false;
    contents->trace = contents->loaded->file->trace;
    contents->shift = contents->trace->clocks[request->clock].shift;
    return true;
}

static bool make_whole(struct request *request, int column)
{
    return !request->contents.table->columns[column].on_demand ||
           request->source->make_column(request, column, ALL_ROWS);
}

static bool show_found(struct request *request)
{
    const struct index_walk *walk = &request->search.walk;
    request->row.exists = walk->has_row;
    if (walk->has_row) {
        request->rows_given++;
        request->row.data = contents_row(&request->contents, walk->position);
        request->row.id = (int64_t)walk->position + 1;
    }
    return request->job.status == JOB_OK;
}

static bool make_searched_columns(struct request *request)
{
    const struct plan *plan = &request->plan;
    bool made = true;
    for (size_t i = 0; made && i < plan->constraint_count; i++) {
        int column = plan->constraints[i].column;
        made = (column == plan->hashed_column || make_whole(request, column)) &&
               (column != plan->end_column || plan->ts_column < 0 || make_whole(request, plan->ts_column));
    }
    for (size_t i = 0; made && i < plan->order_count; i++)
        made = make_whole(request, plan->order[i].column);
    return made;
}

/* SQLite hands over a list anew for each search of a join. So a long one is ignored for as long as that has
 * cost fewer rows than reading it would have cost values. */
static bool build_conditions(struct request *request)
{
    struct conditions *conditions = &request->conditions;
    struct list_account *account = &request->lists;
    uint64_t rows = request->rows_given + request->search.walk.rejected + request->search.sorted_rows;
    if (conditions->ignores_long_lists && rows > account->rows_before)
        account->saved -= (int64_t)(rows - account->rows_before);
    account->rows_before = rows;
    conditions->ignores_long_lists = request->plan.lists_are_rechecked && account->saved > 0;
    if (!conditions_build(conditions, &request->contents, &request->plan, request->values))
        return job_no_memory(&request->job);
    if (!conditions->ignores_long_lists)
        account->values = conditions->long_list_values;
    account->saved += (int64_t)account->values;
    return !conditions->long_list_values || job_continues(&request->job);
}

bool request_search(struct request *request)
{
    struct contents *contents = &request->contents;
    if (request->source->make_column && !make_searched_columns(request))
        return false;
    if (!hash_texts_if_worthwhile(request))
        return false;
    return build_conditions(request) &&
           search_start(&request->search, contents, &request->plan, &request->conditions, &request->job) &&
           show_found(request);
}

bool request_advance(struct request *request)
{
    walk_advance(&request->search.walk);
    return show_found(request);
}

bool request_integer(const struct request *request, int argument, int64_t *integer)
{
    sqlite3_value *value = request->arguments[argument];
    if (!value)
        return false;
    int type = sqlite3_value_numeric_type(value);
    *integer = sqlite3_value_int64(value);
    return type == SQLITE_INTEGER ||
           (type == SQLITE_FLOAT && sqlite3_value_double(value) == (double)*integer);
}

bool request_open_trace(struct request *request, int argument, struct contents *contents)
{
    *contents = (struct contents){0};
    const char *path;
    char *message = NULL;
    int code = path_from_value(request->arguments[argument], &path, &message);
    if (code != SQLITE_OK)
        return request_fail(request, code, message);
    contents->loaded = statement_run_trace(request->run, path, &request->job);
    if (!contents->loaded ||
        !session_import(request->session, contents->loaded, CLOCK_OF_TRACE, &request->job)) {
        code = job_result(&request->job, path, &message);
        return request_fail(request, code, message);
    }
    contents->trace = contents->loaded->file->trace;
    return true;
}

bool request_refuse(struct request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    char *message = cause ? sqlite3_mprintf("ftrace: %s: %z", request->contents.table->name, cause) : NULL;
    return request_fail(request, message ? SQLITE_ERROR : SQLITE_NOMEM, message);
}

bool request_fail(struct request *request, int code, char *message)
{
    sqlite3_free(request->refusal);
    request->refusal = message;
    request->refusal_code = code;
    return job_fail(&request->job, "it was refused");
}
