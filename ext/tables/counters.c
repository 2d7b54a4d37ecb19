#include "ext/tables/common.h"

static const struct counter *counter_of(const struct contents *contents, const struct counter_sample *sample)
{
    return ROW(contents->trace->counters.all, sample->counter);
}

static int64_t cpu_key(unsigned cpu)
{
    return cpu == NO_CPU ? NULL_KEY : (int64_t)cpu;
}

GETTER(get_category, const struct counter_sample *row, counter_of(contents, row)->category)
GETTER(get_name, const struct counter_sample *row, counter_of(contents, row)->name)
GETTER(get_cpu, const struct counter_sample *row, cpu_key(counter_of(contents, row)->cpu))
GETTER(get_counter_upid, const struct counter_sample *row, id_key(counter_of(contents, row)->upid))
GETTER(get_counter_pid, const struct counter_sample *row, pid_key(contents, counter_of(contents, row)->upid))
GETTER(get_unfinished, const struct counter_sample *row, row->unfinished)

static bool compute_value(const struct cell *cell)
{
    const struct counter_sample *sample = cell->row;
    if (sample->is_real)
        sqlite3_result_double(cell->result, sample->real);
    else
        sqlite3_result_int64(cell->result, sample->integer);
    return true;
}

static const struct column columns[] = {
    INTERVAL_COLUMNS,
    {"category", "The kind of counter, as power or marker.", COLUMN_STRING, get_category},
    {"name", "What it counts, as cpu_frequency.", COLUMN_STRING, get_name, SPREAD_MEDIUM},
    {"cpu", "The CPU, for a counter that each CPU has.", COLUMN_INTEGER, get_cpu},
    {"upid", "The process, for a counter that each process has.", COLUMN_INTEGER, get_counter_upid,
     SPREAD_NARROW},
    {"pid", "That process's number.", COLUMN_INTEGER, get_counter_pid, SPREAD_NARROW},
    {"value", "An exact integer where the trace gives one, else a real.", COLUMN_COMPUTED_NUMBER,
     .compute = compute_value},
    UNFINISHED_COLUMN(get_unfinished),
};

static void select_counters(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->counters.samples, true);
}

const struct table counters_table = {
    .name = "counters",
    .description = "Values over time; each sample lasts until the next.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 2,
    .select_rows = select_counters,
};
