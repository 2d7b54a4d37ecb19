#include "ext/reports/tally.h"

#include <stdlib.h>

/* One CPU's frequencies, in time order. */
struct frequencies {
    VEC(const struct counter_sample *) samples;
    size_t next; /* those before it ended before the CPU's latest slice began */
};

struct thread_time {
    int64_t unexplained_dur;
    bool ran, has_frequency;
};

/* A kernel that has both the event and its old name reports each change twice, so only one is used. */
static string_id frequency_name(const struct trace *trace, string_id category)
{
    string_id name = find_string(trace, "cpu_frequency");
    for (size_t i = 0; i < trace->counters.all.count; i++) {
        const struct counter *counter = &trace->counters.all.items[i];
        if (counter->category == category && counter->name == name)
            return name;
    }
    return find_string(trace, "power_frequency");
}

static void gather_frequencies(const struct trace *trace, struct frequencies *cpus, struct job *job)
{
    string_id category = find_string(trace, "power"), name = frequency_name(trace, category);
    for (size_t i = 0; name && i < trace->counters.samples.count && sweep_continues(job, i); i++) {
        const struct counter_sample *sample = &trace->counters.samples.items[i];
        const struct counter *counter = ROW(trace->counters.all, sample->counter);
        if (counter->category == category && counter->name == name && counter->cpu < trace->cpus.count)
            sweep_check(job, VEC_PUSH(&cpus[counter->cpu].samples, sample));
    }
}

static void split_stay(const struct cpu_slice *stay, struct frequencies *cpu, struct thread_time *thread,
                       struct tally *tally, struct job *job)
{
    thread->ran = true;
    thread->unexplained_dur += stay->time.end - stay->time.ts;
    while (cpu->next < cpu->samples.count && cpu->samples.items[cpu->next]->time.end <= stay->time.ts)
        cpu->next++;
    for (size_t i = cpu->next; i < cpu->samples.count && sweep_continues(job, i); i++) {
        const struct counter_sample *sample = cpu->samples.items[i];
        if (sample->time.ts >= stay->time.end)
            break;
        int64_t dur = earlier_of(sample->time.end, stay->time.end) - later_of(sample->time.ts, stay->time.ts);
        tally_add(tally, stay->utid, sample->integer, dur, job);
        thread->unexplained_dur -= dur;
        thread->has_frequency = true;
    }
}

static void tally_stays(const struct trace *trace, struct tally *tally, struct job *job)
{
    struct thread_time *threads = array_by_utid(trace, sizeof *threads, job);
    struct frequencies *cpus = calloc(trace->cpus.count + 1, sizeof *cpus);
    if (threads && sweep_check(job, cpus)) {
        gather_frequencies(trace, cpus, job);
        for (size_t i = 0; i < trace->sched.cpu_slices.count && sweep_continues(job, i); i++) {
            const struct cpu_slice *stay = &trace->sched.cpu_slices.items[i];
            split_stay(stay, &cpus[stay->cpu], &threads[stay->utid], tally, job);
        }
        for (row_id utid = 1; utid <= trace->threads.all.count && sweep_continues(job, utid); utid++) {
            if (threads[utid].ran && (threads[utid].unexplained_dur > 0 || !threads[utid].has_frequency))
                tally_add(tally, utid, NULL_KEY, threads[utid].unexplained_dur, job);
        }
        for (size_t cpu = 0; cpu < trace->cpus.count; cpu++)
            VEC_FREE(&cpus[cpu].samples);
    }
    free(cpus);
    free(threads);
}

static bool list_frequencies(struct request *request, struct result *result)
{
    struct tally tally = {0};
    tally_stays(request->contents.trace, &tally, &request->job);
    tally_sort(&tally);
    for (size_t i = 0; i < tally.totals.count && sweep_continues(&request->job, i); i++) {
        result_add_thread(result, &request->contents, (row_id)tally.totals.items[i].group);
        result_add(result, tally.totals.items[i].value);
        result_add(result, tally.totals.items[i].dur);
    }
    tally_free(&tally);
    return request->job.status == JOB_OK;
}

static const struct column columns[] = {
    RESULT_THREAD_COLUMNS,
    RESULT_INTEGER(5, "frequency",
                   "In kHz. NULL for time before a CPU's first sample, or after it lost events.",
                   SPREAD_MEDIUM),
    RESULT_INTEGER(6, "total_dur", "Nanoseconds at it. A thread's rows add up to its total in cpu_by_thread.",
                   SPREAD_MEDIUM),
};

const struct table cpu_frequency_by_thread_table = {
    .name = "cpu_frequency_by_thread",
    .description = "How much of each thread's CPU time was at each frequency?",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .list_rows = list_frequencies,
    .source = &kept_rows,
    .is_report = true,
    .needs = {"sched_switch cpu_frequency|power_frequency"},
};
