/* Columns that several tables have. */
#ifndef FTRACE_EXT_TABLES_COMMON_H
#define FTRACE_EXT_TABLES_COMMON_H

#include "ext/query/table.h"

/* Defines the function `name`, which gives the `key` of a row. The key may also use the table's `contents`.
 */
#define GETTER(name, row_declaration, key)                                                                   \
    static int64_t name(const struct contents *contents, const void *opaque)                                 \
    {                                                                                                        \
        row_declaration = opaque; /* NOLINT(bugprone-macro-parentheses) */                                   \
        (void)contents;                                                                                      \
        return key;                                                                                          \
    }

#define SELECT_ROWS(contents, vec, sorted)                                                                   \
    ((contents)->rows = (const char *)(vec).items, (contents)->count = (vec).count,                          \
     (contents)->row_size = sizeof *(vec).items, (contents)->in_time_order = (sorted))

/* The rows must be in time order. */
static inline void select_row_set(struct contents *contents, const struct row_type *type)
{
    struct row_set set = row_set_of(contents->trace, type);
    contents->rows = set.items;
    contents->count = set.count;
    contents->row_size = type->row_size;
    contents->in_time_order = true;
}

/* Whether slices of this category are a program's own, and not the kernel's. */
static inline bool is_marker_category(struct span category)
{
    return span_equals(category, SPAN("marker")) || span_equals(category, SPAN("track_event"));
}

/* For ids and string ids, where 0 is "none". */
static inline int64_t id_key(uint32_t id)
{
    return id ? (int64_t)id : NULL_KEY;
}

/* For a column that is made on demand, by make_line_column. */
static inline int64_t line_key(const struct contents *contents, uint32_t line)
{
    return line ? (int64_t)(line + contents->loaded->file->skipped_lines) : NULL_KEY;
}

static inline int64_t known_cpu_key(uint16_t cpu)
{
    return cpu == NO_CPU ? NULL_KEY : cpu;
}

/* For tids, pids and times, where a negative number is "none". */
static inline int64_t natural_key(int64_t number)
{
    return number >= 0 ? number : NULL_KEY;
}

/* `row` is one of `vec`. */
#define STACK_KEY(column, vec, row) stack_key(contents, stack_at(&(column), (size_t)((row) - (vec).items)))

static inline int64_t stack_key(const struct contents *contents, stack_id stack)
{
    return id_key(stack_text(&contents->trace->stacks, stack));
}

static inline const struct thread *thread_of(const struct contents *contents, row_id utid)
{
    return utid ? *ROW(contents->trace->threads.all, utid) : NULL;
}

static inline int64_t tid_key(const struct thread *thread)
{
    return thread ? natural_key(thread->tid) : NULL_KEY;
}

static inline int64_t thread_name_key(const struct thread *thread)
{
    return thread ? id_key(thread->name) : NULL_KEY;
}

static inline int64_t pid_key(const struct contents *contents, row_id upid)
{
    return upid ? ROW(contents->trace->threads.processes, upid)->pid : NULL_KEY;
}

static inline int64_t process_name_key(const struct contents *contents, row_id upid)
{
    return upid ? id_key(ROW(contents->trace->threads.processes, upid)->name) : NULL_KEY;
}

/* By enum thread_state. */
extern const char *const state_labels[];

/* By enum irq_context, less one. */
extern const char *const context_labels[];

static inline int64_t context_key(enum irq_context context)
{
    return context == CONTEXT_UNKNOWN ? NULL_KEY : (int64_t)context - 1;
}

/* For rows that start with a struct interval. */
int64_t get_ts(const struct contents *contents, const void *row);
int64_t get_dur(const struct contents *contents, const void *row);
int64_t get_end_ts(const struct contents *contents, const void *row);

/* For rows in which a utid follows that. */
int64_t get_utid(const struct contents *contents, const void *row);
int64_t get_upid(const struct contents *contents, const void *row);
int64_t get_tid(const struct contents *contents, const void *row);
int64_t get_pid(const struct contents *contents, const void *row);
int64_t get_thread_name(const struct contents *contents, const void *row);
int64_t get_process_name(const struct contents *contents, const void *row);

/* For rows that start with a struct directory_entry. */
int64_t get_event_stack(const struct contents *contents, const void *row);

/* clang-format off */
#define ID_COLUMN {"id", "Unique in this table, and the same on every read of the same file.", COLUMN_ID}

#define INTERVAL_COLUMNS \
    ID_COLUMN, \
    {"ts", "When it began, in nanoseconds.", COLUMN_TIME, get_ts, .never_null = true}, \
    {"dur", "How long it lasted, in nanoseconds.", COLUMN_INTEGER, get_dur, SPREAD_MEDIUM}, \
    {"end_ts", "ts + dur.", COLUMN_TIME, get_end_ts, .never_null = true}

#define THREAD_COLUMNS_FROM(utid, upid, tid, pid, thread_name, process_name) \
    {"utid", "The thread, as in threads.utid.", COLUMN_INTEGER, utid, SPREAD_NARROW}, \
    {"upid", "Its process, as in processes.upid.", COLUMN_INTEGER, upid, SPREAD_NARROW}, \
    {"tid", "The thread's number, which the kernel calls pid.", COLUMN_INTEGER, tid, SPREAD_NARROW}, \
    {"pid", "The process's number, which the kernel calls tgid.", COLUMN_INTEGER, pid, SPREAD_NARROW}, \
    {"thread_name", "The thread's last known name.", COLUMN_STRING, thread_name, SPREAD_NARROW}, \
    {"process_name", "The process's name.", COLUMN_STRING, process_name, SPREAD_MEDIUM}

#define THREAD_COLUMNS THREAD_COLUMNS_FROM(get_utid, get_upid, get_tid, get_pid, get_thread_name, get_process_name)

#define UNFINISHED_COLUMN(getter) \
    {"unfinished", "1 if its end was not seen: the trace ended first, or events were lost.", COLUMN_INTEGER, getter}

#define STACK_COLUMN(description, getter) \
    {"stack", description " Outermost frame first, joined by semicolons.", COLUMN_STRING, getter, SPREAD_MEDIUM, \
     .needs_import = true, .reads_stacks = true, .hidden = true}
/* clang-format on */

#endif
