/* What the reports that walk over the model's rows have in common. */
#ifndef FTRACE_EXT_REPORTS_SWEEP_H
#define FTRACE_EXT_REPORTS_SWEEP_H

#include "ext/query/row_sources.h"
#include "ext/tables/common.h"

/* For the condition of a loop. It is false as soon as the job has failed, so the body may use whatever was
 * allocated before it. */
static inline bool sweep_continues(struct job *job, size_t step)
{
    return job->status == JOB_OK && job_continues_at(job, step);
}

/* Fails the job unless an allocation succeeded, and returns that. */
static inline bool sweep_check(struct job *job, bool allocated)
{
    return allocated || job_no_memory(job);
}

/* A zeroed array that a utid indexes, for free(). NULL, with the job failed, if memory ran out. */
void *array_by_utid(const struct trace *trace, size_t item_size, struct job *job);

static inline int64_t earlier_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Keys are amounts here: NULL adds nothing, and a sum too large for an INTEGER stays at the largest. */
int64_t add_amounts(int64_t a, int64_t b);

/* The NO_STRING of a category that the trace lacks is that of no slice. */
static inline string_id find_string(const struct trace *trace, const char *text)
{
    return strings_find(&trace->strings, span_of(text));
}

static inline string_id category_of(const struct trace *trace, const struct slice *slice)
{
    return trace->kinds.categories[slice->kind];
}

static inline bool slice_has_arg(const struct trace *trace, const struct slice *slice, int arg)
{
    return slice->args && *ROW(trace->slices.arg_values, slice->args) >> arg & 1;
}

/* A number, or the string_id of a text. NULL_KEY if the slice does not have it. */
int64_t slice_arg_key(const struct trace *trace, const struct slice *slice, const char *name);

/* Rows of one type. With its `row_size` set, a zeroed list is empty. */
struct row_list {
    char *items; /* they move when a row is added */
    size_t count, capacity, row_size;
};

static inline void *row_list_at(const struct row_list *rows, size_t position)
{
    return rows->items + position * rows->row_size;
}

/* Adds an uninitialised row. NULL, with the job failed, if memory ran out. */
static inline void *row_list_add(struct row_list *rows, struct job *job)
{
    bool has_room = rows->count < rows->capacity ||
                    vec_grow(&rows->items, &rows->capacity, rows->count + 1, rows->row_size);
    return sweep_check(job, has_room) ? row_list_at(rows, rows->count++) : NULL;
}

void row_list_show(const struct row_list *rows, struct contents *contents);
void row_list_free(struct row_list *rows);

/* The source of a report with many rows, which are structs that its getters read. Its table's `data` is a
 * sweeper. The rows are made once for each trace, in time order; a sweep reports failure through the job. */
extern const struct row_source swept_rows;

struct sweeper {
    struct recipe recipe;
    size_t row_size;
    void (*sweep)(const struct trace *trace, struct row_list *rows, struct job *job);
};

bool sweeper_make(struct request *request, void *rows, size_t *bytes);
void sweeper_release(void *rows);

/* clang-format off */
#define SWEEPER(row_type, sweep) {{sizeof(struct row_list), sweeper_make, sweeper_release}, sizeof(row_type), sweep}
/* clang-format on */

/* The five cells of RESULT_THREAD_COLUMNS. */
void result_add_thread(struct result *result, const struct contents *contents, row_id utid);

/* For rows in which a utid follows a struct interval. */
/* clang-format off */
#define REPORT_TIME_COLUMNS \
    {"ts", "When it began.", COLUMN_TIME, get_ts, SPREAD_MEDIUM, .never_null = true}, \
    {"dur", "How long it lasted.", COLUMN_INTEGER, get_dur, SPREAD_MEDIUM}, \
    {"end_ts", "ts + dur.", COLUMN_TIME, get_end_ts, SPREAD_MEDIUM, .never_null = true}

#define REPORT_THREAD_COLUMNS \
    {"utid", "The thread, as in threads.utid.", COLUMN_INTEGER, get_utid, SPREAD_NARROW}, \
    {"tid", "Its number.", COLUMN_INTEGER, get_tid, SPREAD_NARROW}, \
    {"thread_name", "Its last known name.", COLUMN_STRING, get_thread_name, SPREAD_NARROW}, \
    {"pid", "Its process's number.", COLUMN_INTEGER, get_pid, SPREAD_NARROW}, \
    {"process_name", "Its process's name.", COLUMN_STRING, get_process_name, SPREAD_NARROW}

/* The same, as the first cells of a result. */
#define RESULT_THREAD_COLUMNS \
    RESULT_INTEGER(0, "utid", "The thread, as in threads.utid.", SPREAD_NARROW), \
    RESULT_INTEGER(1, "tid", "Its number.", SPREAD_NARROW), \
    {"thread_name", "Its last known name.", COLUMN_STRING, NULL, SPREAD_NARROW, .slot = 2}, \
    RESULT_INTEGER(3, "pid", "Its process's number.", SPREAD_NARROW), \
    {"process_name", "Its process's name.", COLUMN_STRING, NULL, SPREAD_NARROW, .slot = 4}
/* clang-format on */

#endif
