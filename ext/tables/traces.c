/* traces(pattern). A file is imported only when the query asks about its row, so that a table that is joined
 * to it shares that import. */
#include "ext/query/row_sources.h"
#include "parsers/formats/registry.h"
#include "parsers/input/file.h"
#include "parsers/input/pattern.h"

#include <stdlib.h>

extern const struct table trace_info_table;

struct folder_cursor {
    struct result paths; /* first, for fresh_rows */
    struct request *request;
    const void *row; /* that the next two are about */
    struct loaded_trace *loaded;
    char *error;
};

static int compare_paths(const void *a, const void *b, void *unused)
{
    (void)unused;
    return span_compare(*(const struct span *)a, *(const struct span *)b);
}

static bool list_paths(struct request *request, struct result *result)
{
    const char *pattern;
    char *message = NULL;
    struct strings paths = {0};
    int code = path_from_value(request->arguments[0], &pattern, &message);
    if (code == SQLITE_OK &&
        !pattern_expand(pattern, request->session->root, is_binary_trace, &paths, &request->job))
        code = job_result(&request->job, pattern, &message);
    platform_sort(paths.texts.items, paths.texts.count, sizeof *paths.texts.items, compare_paths, NULL);
    for (size_t i = 0; i < paths.texts.count; i++)
        result_add_text(result, paths.texts.items[i]);
    strings_free(&paths);
    return code == SQLITE_OK || request_fail(request, code, message);
}

static const char *path_of(const struct cell *cell)
{
    return strings_text(cell->contents->own_strings, (string_id) * (const int64_t *)cell->row).at;
}

static void forget_file(struct folder_cursor *cursor)
{
    loaded_trace_release(cursor->loaded);
    sqlite3_free(cursor->error);
    cursor->row = cursor->error = NULL;
    cursor->loaded = NULL;
}

/* Reading a pipe that happens to match would wait for its writer. */
static bool is_file(const char *path, const char *root, struct job *job)
{
    struct located located;
    return file_locate(path, root, &located, job) &&
           (S_ISREG(located.status.st_mode) || job_fail(job, "not a regular file"));
}

/* Imports the row's file, or keeps the reason why not. Only an interrupt fails the query. */
static bool examine(const struct cell *cell)
{
    struct folder_cursor *cursor = cell->state;
    struct session *session = cursor->request->session;
    if (cursor->row == cell->row)
        return true;
    forget_file(cursor);
    struct job attempt = *cell->job;
    if (!is_file(path_of(cell), session->root, &attempt) ||
        !(cursor->loaded = statement_run_trace(cursor->request->run, path_of(cell), &attempt)) ||
        !session_import(session, cursor->loaded, CLOCK_OF_TRACE, &attempt)) {
        job_result(&attempt, path_of(cell), &cursor->error);
        if (!cursor->error) {
            *cell->job = attempt;
            return job_no_memory(cell->job);
        }
    }
    cursor->row = cell->row;
    return true;
}

static bool compute_size(const struct cell *cell)
{
    const struct folder_cursor *cursor = cell->state;
    struct located located;
    if (file_locate(path_of(cell), cursor->request->session->root, &located, &(struct job){0}) &&
        !*located.member)
        sqlite3_result_int64(cell->result, located.status.st_size);
    return true;
}

static bool compute_fact(const struct cell *cell)
{
    const struct folder_cursor *cursor = cell->state;
    if (!examine(cell) || cursor->error)
        return cursor->error;
    /* The column shows the row of trace_info that has its name. */
    const struct column *name = &trace_info_table.columns[0], *value = &trace_info_table.columns[1];
    struct contents facts =
        contents_of_table(&(struct contents){.loaded = cursor->loaded, .trace = cursor->loaded->file->trace},
                          &trace_info_table);
    struct cell fact = *cell;
    fact.contents = &facts;
    fact.row = contents_row(&facts, (size_t)column_key_of_text(name, &facts, span_of(cell->column->name)));
    return value->compute(&fact);
}

static bool compute_error(const struct cell *cell)
{
    if (!examine(cell))
        return false;
    sqlite3_result_text(cell->result, ((struct folder_cursor *)cell->state)->error, -1, SQLITE_TRANSIENT);
    return true;
}

static const struct column columns[] = {
    RESULT_TEXT(0, "path", "The path to give to other tables.", SPREAD_NARROW),
    {"size", "The file's size in bytes; NULL for one of several traces in an archive.",
     COLUMN_COMPUTED_NUMBER, .compute = compute_size},
    {"format", "As in trace_info, like the next five.", COLUMN_COMPUTED_VALUE, .compute = compute_fact},
    {"events", "How many events it has.", COLUMN_COMPUTED_NUMBER, .compute = compute_fact},
    {"start_ts", "When it starts, in nanoseconds.", COLUMN_COMPUTED_NUMBER, .compute = compute_fact},
    {"end_ts", "When it ends.", COLUMN_COMPUTED_NUMBER, .compute = compute_fact},
    {"errors", "How many parts of it could not be read; import_errors lists them.", COLUMN_COMPUTED_NUMBER,
     .compute = compute_fact},
    {"gaps", "How many times events were lost.", COLUMN_COMPUTED_NUMBER, .compute = compute_fact},
    {"error", "Why the file cannot be read at all; otherwise NULL.", COLUMN_COMPUTED_VALUE,
     .compute = compute_error},
};

static bool start(struct request *request)
{
    struct folder_cursor *cursor = request->state;
    cursor->request = request;
    if (request_is_new(request))
        forget_file(cursor);
    return fresh_rows.start(request);
}

static void leave(struct request *request)
{
    forget_file(request->state);
    fresh_rows.leave(request);
}

const struct table traces_table = {
    .name = "traces",
    .description = "Each file that matches a shell pattern, or each trace in an archive, in order of path.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .slot_count = 1,
    .relative_size = 1e-8,
    .list_rows = list_paths,
    .source = &(const struct row_source){start, request_advance, leave, sizeof(struct folder_cursor)},
    .arguments = {{"pattern", "TEXT"}},
    .example = "'runs/*.dat'",
    .needs_no_trace = true,
};
