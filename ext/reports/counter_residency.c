#include "ext/reports/tally.h"

/* In the order of the report's rows. */
static const char *const names[] = {"cpu_frequency", "cpu_idle", "power_frequency", NULL};

/* A counter's place among the report's groups; -1 if it is in none. */
static int64_t group_of(const struct counter *counter, string_id category, const string_id *name_ids)
{
    for (size_t i = 0; counter->category == category && counter->cpu != NO_CPU && names[i]; i++) {
        if (counter->name == name_ids[i])
            return (int64_t)i * CPU_LIMIT + counter->cpu;
    }
    return -1;
}

static void add_group(struct result *result, const struct total *totals, size_t count)
{
    int64_t known_dur = 0;
    for (size_t i = 0; i < count; i++)
        known_dur += totals[i].dur;
    for (const struct total *total = totals; total < totals + count; total++) {
        result_add(result, total->group / CPU_LIMIT);
        result_add(result, total->group % CPU_LIMIT);
        result_add(result, total->value);
        result_add(result, total->count);
        result_add(result, total->dur);
        if (known_dur)
            result_add_real(result, 100.0 * (double)total->dur / (double)known_dur);
        else
            result_add(result, NULL_KEY);
    }
}

static bool list_residency(struct request *request, struct result *result)
{
    const struct counters *counters = &request->contents.trace->counters;
    struct job *job = &request->job;
    string_id category = find_string(request->contents.trace, "power"), name_ids[COUNT_OF(names)] = {0};
    for (size_t i = 0; names[i]; i++)
        name_ids[i] = find_string(request->contents.trace, names[i]);
    struct tally tally = {0};
    for (size_t i = 0; i < counters->samples.count && sweep_continues(job, i); i++) {
        const struct counter_sample *sample = &counters->samples.items[i];
        int64_t group = group_of(ROW(counters->all, sample->counter), category, name_ids);
        if (group >= 0)
            tally_add(&tally, group, sample->integer, sample->time.end - sample->time.ts, job);
    }
    tally_sort(&tally);
    const struct total *totals = tally.totals.items;
    for (size_t first = 0, end = 1; end <= tally.totals.count; end++) {
        if (end == tally.totals.count || totals[end].group != totals[first].group) {
            add_group(result, &totals[first], end - first);
            first = end;
        }
    }
    tally_free(&tally);
    return job->status == JOB_OK;
}

static const struct column columns[] = {
    {"name", "cpu_frequency, power_frequency or cpu_idle.", COLUMN_LABEL, .slot = 0, .labels = names},
    RESULT_INTEGER(1, "cpu", "The CPU.", SPREAD_MEDIUM),
    RESULT_INTEGER(2, "value", "The frequency in kHz, or the idle state; -1 is not idle.", SPREAD_MEDIUM),
    RESULT_INTEGER(3, "count", "How many samples had that value.", SPREAD_MEDIUM),
    RESULT_INTEGER(4, "total_dur", "Nanoseconds at it.", SPREAD_MEDIUM),
    RESULT_REAL(5, "percent", "Its share of the time for which this counter is known on this CPU.",
                SPREAD_MEDIUM),
};

const struct table counter_residency_table = {
    .name = "counter_residency",
    .description = "How long did each CPU spend at each frequency and in each idle state?",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .list_rows = list_residency,
    .source = &kept_rows,
    .is_report = true,
    .needs = {"cpu_frequency|power_frequency;cpu_idle|power_start",
              "cpu_frequency|power_frequency cpu_idle|power_start"},
};
