/* threads and processes. */
#include "ext/tables/common.h"
#include "parsers/families/cgroup.h"

typedef struct thread *thread_pointer;

GETTER(get_thread_tid, const thread_pointer *row, tid_key(*row))
GETTER(get_name_of_thread, const thread_pointer *row, thread_name_key(*row))
GETTER(get_thread_upid, const thread_pointer *row, id_key((*row)->upid))
GETTER(get_thread_pid, const thread_pointer *row, pid_key(contents, (*row)->upid))
GETTER(get_name_of_its_process, const thread_pointer *row, process_name_key(contents, (*row)->upid))
GETTER(get_cgroup, const thread_pointer *row, id_key(thread_cgroup(contents->trace, *row)))
GETTER(get_birth, const thread_pointer *row, natural_key((*row)->start_ts))
GETTER(get_exit, const thread_pointer *row, natural_key((*row)->end_ts))

static const struct column thread_columns[] = {
    {"utid", "Unique, even when the kernel reuses a tid.", COLUMN_ID},
    {"tid", "Its number, which the kernel calls pid.", COLUMN_INTEGER, get_thread_tid, SPREAD_NARROW},
    {"name", "Its last known name.", COLUMN_STRING, get_name_of_thread, SPREAD_NARROW},
    {"upid", "Its process, as in processes.upid.", COLUMN_INTEGER, get_thread_upid, SPREAD_NARROW},
    {"pid", "The process's number, which the kernel calls tgid.", COLUMN_INTEGER, get_thread_pid,
     SPREAD_NARROW},
    {"process_name", "The process's name.", COLUMN_STRING, get_name_of_its_process, SPREAD_NARROW},
    {"start_ts", "When it was born, if that was seen.", COLUMN_TIME, get_birth},
    {"end_ts", "When it exited, if that was seen.", COLUMN_TIME, get_exit},
    {"cgroup", "The last cgroup that it was seen to move to or to inherit.", COLUMN_STRING, get_cgroup,
     SPREAD_MEDIUM, .hidden = true},
};

static void select_threads(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->threads.all, false);
}

const struct table threads_table = {
    .name = "threads",
    .description = "Every thread that the trace mentions.",
    .columns = thread_columns,
    .column_count = COUNT_OF(thread_columns),
    .relative_size = 0.15,
    .select_rows = select_threads,
};

GETTER(get_process_pid, const struct process *row, row->pid)
GETTER(get_name_of_process, const struct process *row, id_key(row->name))
GETTER(get_parent_upid, const struct process *row, id_key(row->parent))
GETTER(get_uid, const struct process *row, row->has_uid ? row->uid : NULL_KEY)
GETTER(get_cmdline, const struct process *row, id_key(row->cmdline))

static const struct column process_columns[] = {
    {"upid", "Unique, even when the kernel reuses a pid.", COLUMN_ID},
    {"pid", "Its number, which the kernel calls tgid.", COLUMN_INTEGER, get_process_pid, SPREAD_NARROW},
    {"name", "From a process dump, else its main thread's.", COLUMN_STRING, get_name_of_process,
     SPREAD_NARROW},
    {"parent_upid", "The process that forked it, or else its parent in a process dump.", COLUMN_INTEGER,
     get_parent_upid, SPREAD_NARROW, .hidden = true},
    {"uid", "Its user's number, from Perfetto's process dump.", COLUMN_INTEGER, get_uid, SPREAD_MEDIUM,
     .hidden = true},
    {"cmdline", "Its command line from that dump, with blanks between the arguments.", COLUMN_STRING,
     get_cmdline, SPREAD_NARROW, .hidden = true},
};

static void select_processes(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->threads.processes, false);
}

const struct table processes_table = {
    .name = "processes",
    .description = "Every process whose number is known.",
    .columns = process_columns,
    .column_count = COUNT_OF(process_columns),
    .relative_size = 0.15,
    .select_rows = select_processes,
};
