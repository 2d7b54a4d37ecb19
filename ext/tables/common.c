#include "ext/tables/common.h"

const char *const context_labels[] = {"task", "softirq", "hardirq", "nmi", NULL};

int64_t get_ts(const struct contents *contents, const void *row)
{
    (void)contents;
    return ((const struct interval *)row)->ts;
}

int64_t get_end_ts(const struct contents *contents, const void *row)
{
    (void)contents;
    return ((const struct interval *)row)->end;
}

int64_t get_dur(const struct contents *contents, const void *row)
{
    return get_end_ts(contents, row) - get_ts(contents, row);
}

_Static_assert(offsetof(struct cpu_slice, utid) == sizeof(struct interval) &&
                   offsetof(struct state_row, utid) == sizeof(struct interval) &&
                   offsetof(struct slice, utid) == sizeof(struct interval),
               "the thread columns expect the utid right after the interval");

static row_id utid_of(const void *row)
{
    return *(const row_id *)((const struct interval *)row + 1);
}

static row_id upid_of(const struct contents *contents, const void *row)
{
    const struct thread *thread = thread_of(contents, utid_of(row));
    return thread ? thread->upid : 0;
}

int64_t get_utid(const struct contents *contents, const void *row)
{
    (void)contents;
    return id_key(utid_of(row));
}

int64_t get_upid(const struct contents *contents, const void *row)
{
    return id_key(upid_of(contents, row));
}

int64_t get_tid(const struct contents *contents, const void *row)
{
    return tid_key(thread_of(contents, utid_of(row)));
}

int64_t get_pid(const struct contents *contents, const void *row)
{
    return pid_key(contents, upid_of(contents, row));
}

int64_t get_thread_name(const struct contents *contents, const void *row)
{
    return thread_name_key(thread_of(contents, utid_of(row)));
}

int64_t get_process_name(const struct contents *contents, const void *row)
{
    return process_name_key(contents, upid_of(contents, row));
}
