#include "parsers/model/samples.h"

#include "ext/tables/common.h"

GETTER(get_sample_cpu, const struct sample *row, row->cpu == NO_CPU ? NULL_KEY : row->cpu)
GETTER(get_name, const struct sample *row, id_key(row->name))
GETTER(get_period, const struct sample *row, natural_key(row->period))
GETTER(get_stack, const struct sample *row, stack_key(contents, row->stack))

static const struct column columns[] = {
    ID_COLUMN,
    {"ts", "When it was taken, in nanoseconds.", COLUMN_TIME, get_ts, .never_null = true},
    {"cpu", "The CPU that it was taken on.", COLUMN_INTEGER, get_sample_cpu},
    THREAD_COLUMNS,
    {"name", "What was counted between samples, as cpu-clock or cycles.", COLUMN_STRING, get_name},
    {"period", "How much of that it stands for; nanoseconds for cpu-clock.", COLUMN_INTEGER, get_period},
    {"stack", "Its call stack, outermost frame first, joined by semicolons.", COLUMN_STRING, get_stack,
     SPREAD_MEDIUM, .reads_stacks = true},
};

static void select_samples(struct contents *contents)
{
    select_row_set(contents, &profile_samples);
}

const struct table samples_table = {
    .name = "samples",
    .description = "One row for each sample that a profiler took.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.1,
    .select_rows = select_samples,
};
