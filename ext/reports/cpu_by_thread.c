#include "ext/reports/sweep.h"
#include "parsers/base/sort.h"

#include <stdlib.h>

struct usage {
    int64_t count, total_dur, max_dur;
};

static bool list_usage(struct request *request, struct result *result)
{
    const struct trace *trace = request->contents.trace;
    struct job *job = &request->job;
    struct usage *usage = array_by_utid(trace, sizeof *usage, job);
    for (size_t i = 0; i < trace->sched.cpu_slices.count && sweep_continues(job, i); i++) {
        const struct cpu_slice *stay = &trace->sched.cpu_slices.items[i];
        struct usage *of = &usage[stay->utid];
        int64_t dur = stay->time.end - stay->time.ts;
        *of = (struct usage){of->count + 1, of->total_dur + dur, later_of(of->max_dur, dur)};
    }
    VEC(int64_t) ranks = {0};
    VEC(row_id) utids = {0};
    for (row_id utid = 1; utid <= trace->threads.all.count && sweep_continues(job, utid); utid++) {
        if (usage[utid].count)
            sweep_check(job, VEC_PUSH(&ranks, -usage[utid].total_dur) && VEC_PUSH(&utids, utid));
    }
    sort_in_job(ranks.items, utids.items, utids.count, job);
    for (size_t i = 0; i < utids.count && sweep_continues(job, i); i++) {
        result_add_thread(result, &request->contents, utids.items[i]);
        result_add(result, usage[utids.items[i]].count);
        result_add(result, usage[utids.items[i]].total_dur);
        result_add(result, usage[utids.items[i]].max_dur);
    }
    VEC_FREE(&ranks);
    VEC_FREE(&utids);
    free(usage);
    return job->status == JOB_OK;
}

static const struct column columns[] = {
    RESULT_THREAD_COLUMNS,
    RESULT_INTEGER(5, "count", "How many times it was switched in.", SPREAD_MEDIUM),
    RESULT_INTEGER(6, "total_dur", "Nanoseconds on a CPU, interrupts included.", SPREAD_MEDIUM),
    RESULT_INTEGER(7, "max_dur", "Its longest stay.", SPREAD_MEDIUM),
};

const struct table cpu_by_thread_table = {
    .name = "cpu_by_thread",
    .description = "How much CPU time did each thread use?",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .list_rows = list_usage,
    .source = &kept_rows,
    .is_report = true,
    .needs = {"sched_switch"},
};
