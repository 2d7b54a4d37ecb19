#include "parsers/formats/text/captures.h"

#include <stdlib.h>

/* The time that one capture covers on one CPU. */
struct cpu_stretch {
    int64_t first, last;
    unsigned cpu;
};

static bool add_record(struct captures *captures, const struct event *record)
{
    if (record->kind == RECORD_NEW_CAPTURE)
        captures->first_of_capture = captures->stretches.count;
    if (record->kind != RECORD_EVENT || record->untimed || record->cpu == NO_CPU)
        return true;
    if (!VEC_EXTEND(&captures->latest_by_cpu, (size_t)record->cpu + 1))
        return false;
    uint32_t *latest = &captures->latest_by_cpu.items[record->cpu];
    if (*latest <= captures->first_of_capture) {
        if (!VEC_PUSH(&captures->stretches, (struct cpu_stretch){record->ts, record->ts, record->cpu}))
            return false;
        *latest = (uint32_t)captures->stretches.count;
    }
    struct cpu_stretch *stretch = &captures->stretches.items[*latest - 1];
    stretch->first = record->ts < stretch->first ? record->ts : stretch->first;
    stretch->last = record->ts > stretch->last ? record->ts : stretch->last;
    return true;
}

bool captures_add(struct captures *captures, const struct batch *batch, bool only_events)
{
    /* No capture starts or ends inside such a batch, so a few of its events tell enough. */
    enum { SAMPLED = 32 };
    size_t count = batch->events.count;
    for (size_t i = 0; i < (only_events && count > SAMPLED ? SAMPLED : count); i++) {
        if (!add_record(captures, &batch->events.items[i]))
            return false;
    }
    return !only_events || !count || add_record(captures, &batch->events.items[count - 1]);
}

static int compare_stretches(const void *left, const void *right)
{
    const struct cpu_stretch *a = left, *b = right;
    if (a->cpu != b->cpu)
        return a->cpu < b->cpu ? -1 : 1;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->last > b->last) - (a->last < b->last);
}

unsigned captures_find_overlap(struct captures *captures)
{
    struct cpu_stretch *stretches = captures->stretches.items;
    if (!captures->first_of_capture)
        return NO_CPU;
    qsort(stretches, captures->stretches.count, sizeof *stretches, compare_stretches);
    for (size_t i = 1; i < captures->stretches.count; i++) {
        if (stretches[i].cpu == stretches[i - 1].cpu && stretches[i].first < stretches[i - 1].last)
            return stretches[i].cpu;
    }
    return NO_CPU;
}

void captures_free(struct captures *captures)
{
    VEC_FREE(&captures->stretches);
    VEC_FREE(&captures->latest_by_cpu);
}
