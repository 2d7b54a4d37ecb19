#include "parsers/model/trace.h"

#include <stdlib.h>

static row_id find_or_add(struct trace *trace, struct counter counter)
{
    struct counters *counters = &trace->counters;
    struct map_key key = {(uint64_t)counter.category << 32 | counter.name,
                          (uint64_t)counter.utid << 32 | counter.upid, counter.cpu};
    row_id id = map_get(&counters->by_identity, key);
    if (id)
        return id;
    bool added = VEC_PUSH(&counters->all, counter) &&
                 map_put(&counters->by_identity, key, (row_id)counters->all.count);
    return trace_check(trace, added) ? (row_id)counters->all.count : 0;
}

row_id counter_get(struct trace *trace, const char *category, struct span name, unsigned cpu, row_id upid)
{
    string_id category_id = trace_intern(trace, span_of(category));
    return find_or_add(trace, (struct counter){category_id, trace_intern(trace, name), upid, cpu});
}

row_id counter_of_process(struct trace *trace, const char *category, struct span name,
                          const struct thread *thread)
{
    string_id category_id = trace_intern(trace, span_of(category));
    trace->counters.some_lack_process |= !thread->upid;
    return find_or_add(trace, (struct counter){category_id, trace_intern(trace, name), thread->upid, NO_CPU,
                                               .utid = thread->upid ? 0 : thread->utid});
}

static inline void end_sample(struct counters *counters, struct counter *counter, int64_t ts, bool unfinished)
{
    if (!counter->open_sample)
        return;
    struct counter_sample *sample = ROW(counters->samples, counter->open_sample);
    sample->time.end = later_of(ts, sample->time.ts);
    sample->unfinished = unfinished;
    counter->open_sample = 0;
}

/* For a counter that has an open sample, or has been listed as about to, when there is room for another. */
ALWAYS_INLINE struct counter_sample *add_next_sample(struct trace *trace, row_id id)
{
    struct counters *counters = &trace->counters;
    struct counter *counter = ROW(counters->all, id);
    end_sample(counters, counter, trace->now, false);
    struct counter_sample *sample = &counters->samples.items[counters->samples.count++];
    *sample = (struct counter_sample){.time = {trace->now, STILL_OPEN}, .counter = id};
    counter->open_sample = (row_id)counters->samples.count;
    return sample;
}

/* NULL if memory ran out. */
static struct counter_sample *add_sample(struct trace *trace, row_id id)
{
    if (!trace_check(trace, id && VEC_RESERVE(&trace->counters.samples, trace->counters.samples.count + 1)))
        return NULL;
    const struct counter *counter = ROW(trace->counters.all, id);
    if (!counter->open_sample && counter->cpu != NO_CPU) {
        struct cpu *cpu = trace_cpu(trace, counter->cpu);
        trace_check(trace, cpu && VEC_PUSH(&cpu->open_counters, id));
    }
    return add_next_sample(trace, id);
}

NEVER_INLINE void set_any(struct trace *trace, row_id counter, int64_t value)
{
    struct counter_sample *sample = add_sample(trace, counter);
    if (sample)
        sample->integer = value;
}

void counter_set(struct trace *trace, row_id counter, int64_t value)
{
    const struct counters *counters = &trace->counters;
    if (LIKELY(counter && ROW(counters->all, counter)->open_sample &&
               counters->samples.count < counters->samples.capacity))
        add_next_sample(trace, counter)->integer = value;
    else
        set_any(trace, counter, value);
}

void counter_set_real(struct trace *trace, row_id counter, double value)
{
    struct counter_sample *sample = add_sample(trace, counter);
    if (sample) {
        sample->real = value;
        sample->is_real = true;
    }
}

void counters_gap(struct trace *trace, struct cpu *cpu)
{
    struct counters *counters = &trace->counters;
    while (cpu->open_counters.count) {
        row_id id = cpu->open_counters.items[--cpu->open_counters.count];
        end_sample(counters, ROW(counters->all, id), cpu->last_ts, true);
    }
}

static struct counter with_process(struct trace *trace, struct counter counter)
{
    const struct thread *thread = counter.utid ? *ROW(trace->threads.all, counter.utid) : NULL;
    struct span name = strings_text(&trace->strings, counter.name);
    if (thread && !thread->upid)
        counter.name = trace_intern_format(trace, "%.*s of tid %d", (int)name.size, name.at, thread->tid);
    return (struct counter){counter.category, counter.name, thread ? thread->upid : counter.upid,
                            counter.cpu};
}

/* Counters that turn out to be one are merged, so each sample's end is found again. */
static void give_to_processes(struct trace *trace)
{
    struct counters *counters = &trace->counters;
    struct counter *old = counters->all.items;
    size_t count = counters->all.count;
    row_id *new_ids = calloc(count + 1, sizeof *new_ids);
    if (!trace_check(trace, new_ids))
        return;
    memset(&counters->all, 0, sizeof counters->all);
    map_free(&counters->by_identity);
    for (size_t i = 0; i < count; i++)
        new_ids[i + 1] = find_or_add(trace, with_process(trace, old[i]));
    for (row_id id = 1; id <= counters->samples.count && !trace->out_of_memory; id++) {
        struct counter_sample *sample = ROW(counters->samples, id);
        sample->counter = new_ids[sample->counter];
        struct counter *counter = ROW(counters->all, sample->counter);
        end_sample(counters, counter, sample->time.ts, false);
        if (sample->time.end == STILL_OPEN || counter->cpu == NO_CPU)
            counter->open_sample = id;
    }
    free(new_ids);
    free(old);
}

void counters_finish(struct trace *trace)
{
    struct counters *counters = &trace->counters;
    if (counters->some_lack_process)
        give_to_processes(trace);
    for (size_t i = 0; i < counters->all.count; i++)
        end_sample(counters, &counters->all.items[i], trace->now, true);
    map_free(&counters->by_identity);
}

void counters_free(struct counters *counters)
{
    VEC_FREE(&counters->all);
    VEC_FREE(&counters->samples);
    map_free(&counters->by_identity);
}
