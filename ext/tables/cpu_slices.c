#include "ext/tables/common.h"

GETTER(get_cpu, const struct cpu_slice *row, row->cpu)
GETTER(get_comm, const struct cpu_slice *row, id_key(row->comm))
GETTER(get_priority, const struct cpu_slice *row,
       row->priority == UNKNOWN_PRIORITY ? NULL_KEY : row->priority)
GETTER(get_end_state, const struct cpu_slice *row, id_key(row->end_state))
GETTER(get_unfinished, const struct cpu_slice *row, row->end_state == NO_STRING)

static const struct column columns[] = {
    INTERVAL_COLUMNS,
    {"cpu", "The CPU that it ran on.", COLUMN_INTEGER, get_cpu},
    THREAD_COLUMNS,
    {"comm", "The thread's name at that moment.", COLUMN_STRING, get_comm, SPREAD_NARROW},
    {"priority", "The kernel's priority: lower runs first, 120 is normal.", COLUMN_INTEGER, get_priority},
    {"end_state", "The kernel's letters for how it left the CPU, as S or R+.", COLUMN_STRING, get_end_state},
    UNFINISHED_COLUMN(get_unfinished),
};

static void select_cpu_slices(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->sched.cpu_slices, true);
}

const struct table cpu_slices_table = {
    .name = "cpu_slices",
    .description = "What ran on each CPU, from one context switch to the next.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1,
    .select_rows = select_cpu_slices,
};
