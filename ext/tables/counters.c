#include "ext/tables/common.h"

static const struct counter *counter_of(const struct contents *contents, const struct counter_sample *sample)
{
    return ROW(contents->trace->counters.all, sample->counter);
}

static int64_t beyond_nearest_real(int64_t integer)
{
    double real = (double)integer;
    return real < 0x1p63 ? integer - (int64_t)real : integer - INT64_MAX - 1;
}

GETTER(get_category, const struct counter_sample *row, counter_of(contents, row)->category)
GETTER(get_name, const struct counter_sample *row, counter_of(contents, row)->name)
GETTER(get_cpu, const struct counter_sample *row, known_cpu_key(counter_of(contents, row)->cpu))
GETTER(get_counter_upid, const struct counter_sample *row, id_key(counter_of(contents, row)->upid))
GETTER(get_counter_pid, const struct counter_sample *row, pid_key(contents, counter_of(contents, row)->upid))
GETTER(get_its_process, const struct counter_sample *row,
       process_name_key(contents, counter_of(contents, row)->upid))
GETTER(get_value, const struct counter_sample *row, real_key(row->is_real ? row->real : (double)row->integer))
GETTER(get_value_rest, const struct counter_sample *row, row->is_real ? 0 : beyond_nearest_real(row->integer))
GETTER(get_series_id, const struct counter_sample *row, row->counter)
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

enum { VALUE_REST = 13 };

static const struct column columns[] = {
    INTERVAL_COLUMNS,
    {"category", "The kind of counter, as power or marker.", COLUMN_STRING, get_category},
    {"name", "What it counts, as cpu_frequency.", COLUMN_STRING, get_name, SPREAD_MEDIUM},
    {"cpu", "The CPU, for a counter that each CPU has.", COLUMN_INTEGER, get_cpu},
    {"upid", "The process, for a counter that each process has.", COLUMN_INTEGER, get_counter_upid,
     SPREAD_NARROW},
    {"pid", "That process's number.", COLUMN_INTEGER, get_counter_pid, SPREAD_NARROW},
    {"value", "An exact integer where the trace gives one, else a real.", COLUMN_NUMBER, get_value,
     SPREAD_NARROW, .slot = VALUE_REST, .compute = compute_value},
    UNFINISHED_COLUMN(get_unfinished),
    {"process_name", "That process's name.", COLUMN_STRING, get_its_process, SPREAD_MEDIUM, .hidden = true},
    {"series_id", "The same for all samples of one counter.", COLUMN_INTEGER, get_series_id, SPREAD_NARROW,
     .hidden = true},
    [VALUE_REST] = {.type = COLUMN_INTEGER, get_value_rest},
};

static void select_counters(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->counters.samples, true);
}

const struct table counters_table = {
    .name = "counters",
    .description = "Values over time; each sample lasts until the next.",
    .columns = columns,
    .column_count = VALUE_REST,
    .relative_size = 2,
    .select_rows = select_counters,
};
