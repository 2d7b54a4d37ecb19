#include "ext/tables/common.h"

GETTER(get_cpu, struct cpu_slice, row->cpu)
GETTER(get_comm, struct cpu_slice, id_key(row->comm))
GETTER(get_priority, struct cpu_slice, row->priority == UNKNOWN_PRIORITY ? NULL_KEY : row->priority)
GETTER(get_end_state, struct cpu_slice, id_key(row->end_state))
GETTER(get_unfinished, struct cpu_slice, row->end_state == NO_STRING)

static const struct column columns[] = {
    INTERVAL_COLUMNS,
    {"cpu", "The CPU that it ran on.", COLUMN_INTEGER, get_cpu},
    THREAD_COLUMNS,
    {"comm", "The thread's name at that moment.", COLUMN_STRING, get_comm, SPREAD_NARROW},
    {"priority", "The kernel's priority: lower runs first, 120 is normal.", COLUMN_INTEGER, get_priority},
    {"end_state", "The kernel's letters for how it left the CPU, as S or R+.", COLUMN_STRING, get_end_state},
    UNFINISHED_COLUMN(get_unfinished),
};

static void select_cpu_slices(struct view *view)
{
    SELECT_ROWS(view, view->trace->sched.cpu_slices, true);
}

const struct table cpu_slices_table = {"cpu_slices",
                                       "What ran on each CPU, from one context switch to the next.",
                                       columns,
                                       COUNT_OF(columns),
                                       1,
                                       select_cpu_slices};
